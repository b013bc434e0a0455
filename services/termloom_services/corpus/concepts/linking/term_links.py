"""The links that belong to terms, and which terms an increment has changed in a way that bears on them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.corpus.concepts.linking.compounds import joined_spellings
from termloom_services.corpus.concepts.linking.found import FoundLinks
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.linking.phrasings import LEAST_COMPLETENESS, Phrasings
from termloom_services.corpus.concepts.linking.triggers import Triggers
from termloom_services.corpus.terms.index import TermTable


def term_links(
    names: Names, ids: np.ndarray, word_links: FoundLinks, triggers: Sequence[Triggers]
) -> tuple[FoundLinks, Triggers]:
    """With what they depend on besides their spellings. `word_links` has all of short forms and words."""
    phrasings = Phrasings(names, ids)
    found = [
        *joined_spellings(names, ids, triggers),
        *phrasings.reordered(),
        *phrasings.respelt(word_links),
        *phrasings.abbreviated(word_links),
    ]
    return FoundLinks.of(names, found), phrasings.triggers()


def are_changed(keys: np.ndarray, before: TermTable, now: TermTable) -> np.ndarray:
    """Which of the terms are new, gone, spelt otherwise, or have passed a threshold."""
    old, new = before.ids_of_keys(keys), now.ids_of_keys(keys)
    changed = (old < 0) | (new < 0)
    both = zip(_traits(before, old[~changed]), _traits(now, new[~changed]), strict=True)
    changed[~changed] = np.any([pc.not_equal(*pair).to_numpy(False) for pair in both], axis=0)
    return changed


def _traits(terms: TermTable, ids: np.ndarray) -> list[pa.Array | np.ndarray]:
    forms = pc.binary_join(terms.forms.take(ids), pa.scalar("\n", terms.forms.type.value_type))
    return [terms.term.take(ids), forms, terms.count[ids] > 1, terms.completeness[ids] >= LEAST_COMPLETENESS]
