"""Finds and weighs the pairs of words that may be synonyms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from termloom_services.results.synonym_ranking import LIKELY
from termloom_services.results.thesaurus import CLUE_UNIT, Link, Suggestions, SynonymCandidates
from termloom_services.thesaurus.default import candidates as search
from termloom_services.thesaurus.default.clues import NEAREST, WordEvidence
from termloom_services.thesaurus.default.links import NO_LINK, link_pairs, may_be_linked
from termloom_services.thesaurus.default.propagation import mutual_neighbours
from termloom_services.thesaurus.default.weights import MUTUAL, Clues, synonym_odds
from termloom_shared.plain import Progress

_HOPELESS, _BEST_GUESS = -5, 3  # Log odds.
_BATCHES, _LEAST_BATCH = 16, 500_000


class Guesses(NamedTuple):
    """Each pair leads from its lower row."""

    synonyms: SynonymCandidates
    others: Suggestions
    used_alike: np.ndarray  # The `undirected` keys of the pairs whose contexts agree.


class _Pairs(NamedTuple):
    """Pairs of words, the lower row first, with their log odds and the clues behind those."""

    rows: np.ndarray
    others: np.ndarray
    odds: np.ndarray
    clues: Clues

    def take(self, which: np.ndarray) -> "_Pairs":
        clues = {name: values[which] for name, values in self.clues.items()}
        return _Pairs(self.rows[which], self.others[which], self.odds[which], clues)

    @staticmethod
    def joined(some: list["_Pairs"]) -> "_Pairs":
        rows, others, odds, clues = zip(*some, strict=True)
        every = {name: np.concatenate([one[name] for one in clues]) for name in clues[0]}
        return _Pairs(np.concatenate(rows), np.concatenate(others), np.concatenate(odds), every)


def guess(evidence: WordEvidence, listed: np.ndarray, progress: Progress) -> Guesses:
    rows, others, odds, clues = _weighed(evidence, _pairs(evidence, listed, progress), progress)
    link, chance = link_pairs(evidence, rows, others, clues, odds >= logit(LIKELY))
    typed = Suggestions.guesses(rows, others, chance, link).take((link > Link.DERIVED) & (link != NO_LINK))
    alike = (clues["closeness"] >= 0.8 * NEAREST) & (evidence.count[others] >= search.WELL_ATTESTED)
    used_alike = search.undirected(rows, others)[alike & (link != Link.ANTONYM)]
    kept = (link <= Link.DERIVED) & (odds > _HOPELESS)
    rows, others, odds = rows[kept], others[kept], odds[kept]
    mutual = mutual_neighbours(rows, others, odds, len(evidence.names))
    values = np.stack([*(column[kept] for column in clues.values()), mutual], axis=1, dtype=np.float32)
    compact = (values / CLUE_UNIT).round().astype(np.int8)
    odds = np.minimum(odds + MUTUAL * mutual, _BEST_GUESS).astype(np.float32)
    return Guesses(SynonymCandidates(rows, others, link[kept], odds, compact), typed, used_alike)


def _pairs(evidence: WordEvidence, listed: np.ndarray, progress: Progress) -> np.ndarray:
    size, profiles, wording = len(evidence.names), evidence.profiles, evidence.wording
    stated = (evidence.patterns.alias + evidence.patterns.whole)[:size, :size].floor()
    keys = [search.undirected(*(evidence.shapes + stated).nonzero())]
    group = evidence.group[: search.searched_rows(evidence.count)]
    encoded = [] if evidence.encoded is None else [evidence.encoded]
    subjects = [profiles.subjects, evidence.composed, *encoded]
    # Neighbourhoods are measured among all words, so that a word list hardly changes a score.
    for allowed in [np.ones(size, bool)] + [listed[:size]] * (not listed[:size].all()):
        keys += search.used_alike(profiles.contexts, [evidence.topics, *encoded], group, allowed, progress)
        keys += search.on_one_subject(subjects, evidence.technical > 0.5, allowed, progress)
        keys += search.worded_alike([wording.letters, wording.stems], allowed, progress)
    return search.distinct_pairs(keys)


def _weighed(evidence: WordEvidence, keys: np.ndarray, progress: Progress) -> _Pairs:
    """Pairs of single words go first, since those of phrases depend on them."""
    rows, others = search.sides(keys)
    likeness, length = evidence.likeness(rows, others, progress), evidence.wording.length

    def weigh(which: np.ndarray, swaps: csr_array) -> Iterator[_Pairs]:
        places = np.flatnonzero(which)
        for batch in np.array_split(places, np.clip(len(places) // _LEAST_BATCH, 1, _BATCHES)):
            progress(0, 1)
            first, second = rows[batch], others[batch]
            clues = {name: of[batch] for name, of in likeness.items()} | evidence.clues(first, second, swaps)
            odds = synonym_odds(clues)
            pairs = _Pairs(first, second, odds, clues)
            yield pairs.take((odds > _HOPELESS) | may_be_linked(evidence, first, second, clues))

    single = length[rows] + length[others] == 2
    words = _Pairs.joined(
        list(weigh(single, evidence.wording.between_stems(rows[:0], rows[:0], np.zeros(0))))
    )
    swaps = evidence.wording.between_stems(words.rows, words.others, expit(words.odds))
    pairs = _Pairs.joined([words, *weigh(~single, swaps)])
    return pairs.take(np.argsort(search.undirected(pairs.rows, pairs.others), kind="stable"))
