"""Offers a longer extent for a tagger's mention where the text leaves that open.

Whether a table should say "toxicity" or "cerebellar toxicity", "Davenport" or "Davenport, Iowa", depends on
the relation. So both are candidates, and its judgements decide.
"""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.masks import after, before
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.spans import ArgumentSpans
from termloom_services.relations.candidates.unlisted import any_terms


class Extent(IntEnum):
    """How a span is longer than the mention. The mention itself then has the negative value."""

    MODIFIED = 1  # It is the whole noun phrase.
    QUALIFIED = 2  # A comma joins two names that are not part of a list.


def with_extents(excerpt: Excerpt, spans: ArgumentSpans) -> ArgumentSpans:
    """In order. A longer span keeps its mention's tokens and member, and so its wording and its row."""
    tokens, start, end = excerpt.text.tokens, spans.start, spans.end
    _, phrases, _ = any_terms(excerpt)
    first = np.append(phrases.start, len(excerpt))[positions_in(phrases.end, end)]
    modified = (first < start) & ~spans.seeded

    comma, conjunction = excerpt.regex_mask("^,$"), excerpt.is_word(excerpt.language.conjunctions)
    name = excerpt.regex_mask(r"^\p{Lu}")[start]
    joined = (after(start) == end + 1) & excerpt.shifted(comma, 1)[end - 1] & name & after(name)
    closes_list = excerpt.shifted(conjunction | (comma & after(conjunction)), 1)[end - 1]
    qualified = joined & ~before(joined) & ~after(joined) & ~after(closes_list) & ~spans.seeded & ~modified

    extent = np.select([modified, qualified], [Extent.MODIFIED, Extent.QUALIFIED]).astype(np.int8)
    longer = replace(
        spans,
        first_character=np.where(modified, tokens.start[np.minimum(first, start)], spans.first_character),
        end_character=np.where(qualified, after(spans.end_character), spans.end_character),
        extent=extent,
    )
    shorter = np.where(before(qualified), -Extent.QUALIFIED, -extent).astype(np.int8)
    both = replace(spans, extent=shorter) + longer.take(extent > 0)
    return both.take(np.argsort(both.start, kind="stable"))
