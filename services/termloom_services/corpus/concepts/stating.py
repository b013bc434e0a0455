"""Weighs all that a text states about each pair of terms."""

import numpy as np
from scipy.special import expit

from termloom_services.annotation import Text
from termloom_services.arrays.groups import pair_keys
from termloom_services.corpus.concepts.definitions import Definitions
from termloom_services.corpus.concepts.hypernyms import Hypernyms
from termloom_services.corpus.concepts.statements import find_statements
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.coordination import Coordination
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_shared.plain import Progress, no_progress

_ODDS = np.array([0.5, -0.3, 0.5, 1, 0, -1, -0.5, 0, -0.5, -3.5])


def find_hypernyms(
    text: Text, words: Words, terms: TermIndex, definitions: Definitions, *, progress: Progress = no_progress
) -> Hypernyms:
    if not len(terms):
        none = np.zeros(0, np.int32)
        return Hypernyms(none, none, none, np.zeros(0, np.float32))
    wording = Wording(text, words, terms)
    rows = []
    for some in find_statements(wording, Coordination(text), definitions):
        odds = _ODDS[some.pattern] - sum(some.doubts.values(), np.zeros(len(some.start)))
        for cut in range(4):
            start, end = some.start, some.core_end
            start, end = (
                (start, start + cut + 1) if wording.language.head_comes_first else (end - cut - 1, end)
            )
            broad = wording.term_of(start, end)
            vague = wording.is_one_of(wording.language.vague_nouns, start) & (cut == 0)
            kept = (broad >= 0) & (broad != some.narrower) & (start >= some.start) & (end <= some.core_end)
            kept &= wording.roles.counted[some.start]
            rows.append((some.narrower[kept], broad[kept], expit(odds - 2 * vague)[kept]))
    narrow, broad, chance = map(np.concatenate, zip(*rows, strict=True))
    keys, pair, count = np.unique(pair_keys(narrow, broad), return_inverse=True, return_counts=True)
    chance = -np.expm1(np.bincount(pair, np.log1p(-chance) / np.sqrt(count)[pair], len(keys)))
    order = np.lexsort((-chance, keys >> 32))
    order = order[chance[order] >= 0.1]
    narrow, broad, count = (column[order].astype(np.int32) for column in (keys >> 32, keys, count))
    return Hypernyms(narrow, broad, count, chance[order].astype(np.float32))
