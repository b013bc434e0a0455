"""The pairs of a thesaurus that are most worth judging: the likeliest synonyms that are not sure yet."""

from collections.abc import Iterator

import numpy as np

from termloom_services.annotation import Text
from termloom_services.corpus.concepts.links import Doubt
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import Words
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.thesaurus import Link
from termloom_shared.plain import Json
from termloom_shared.spelling import fold, term_key

_PAIRS_AT_ONCE = 500


def pair_questions(
    edited: EditedThesaurus, about: np.ndarray | None = None, with_sure: bool = False
) -> Iterator[Json]:
    """Best first. `about` masks the rows that may be headwords.

    Unless `with_sure`, which also gives accepted pairs, no answer settles a later question.
    """
    tables, asked = edited.thesaurus, set[frozenset[str]]()
    found, count = tables.suggestions, tables.words.count
    open_doubts = [doubt for doubt in Doubt if with_sure or doubt not in (Doubt.NONE, Doubt.IMPLIED)]
    headwords = tables.listed if about is None else tables.listed & about
    places = np.flatnonzero((found.link <= Link.LONG_FORM) & np.isin(found.doubt, open_doubts))
    places = places[headwords[found.row[places]]]
    # Of a pair's two directions, that from the commoner word comes first.
    places = places[np.lexsort((-count[found.row[places]], -found.score[places].round(2)))]
    for first in range(0, len(places), _PAIRS_AT_ONCE):
        some = found.take(places[first : first + _PAIRS_AT_ONCE])
        terms = (tables.words.term.take(rows).to_pylist() for rows in (some.row, some.target))
        for headword, term, score, link, doubt in zip(*terms, some.score, some.link, some.doubt, strict=True):
            keys = term_key(headword), term_key(term)
            concepts = frozenset(keys if with_sure else (min(edited.edits.identical(key)) for key in keys))
            edit = edited.edits.between(*keys)
            is_open = edit is None or (with_sure and edit.accepted)
            if is_open and fold(headword) != fold(term) and len(concepts) == 2 and concepts not in asked:
                asked.add(concepts)
                pair = {"headword": headword, "term": term, "score": round(float(score), 3)}
                yield pair | Link(link).fields() | {"why": Doubt(doubt).detail}


def with_examples(questions: list[Json], text: Text, words: Words) -> list[Json]:
    """A sentence with each of a pair's words. It is the same one if there is any with both."""
    found = find(words, [question[side] for question in questions for side in ("headword", "term")])
    found = found.take(np.argsort(found.phrase, kind="stable"))
    sentences = text.tokens.sentence_of(found.start)
    bounds = np.searchsorted(found.phrase, np.arange(2 * len(questions) + 1))
    chosen = []
    for first, second, end in zip(bounds[::2], bounds[1::2], bounds[2::2], strict=False):
        _, *places = np.intersect1d(sentences[first:second], sentences[second:end], return_indices=True)
        starts = zip((first, second), (second, end), places, strict=True)
        chosen += [start + (own[0] if len(own) else 0) for start, stop, own in starts if start < stop]
    shown = found.take(np.array(chosen, np.int64))
    examples: list[list[Json]] = [[] for _ in questions]
    for phrase, example in zip(shown.phrase, describe_occurrences(text, words, shown), strict=True):
        examples[phrase // 2].append(example)
    return [question | {"examples": own} for question, own in zip(questions, examples, strict=True)]
