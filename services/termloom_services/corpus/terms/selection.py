"""Chooses the proposals that are searched for, and of those the terms. Tallies are of `propose_terms`."""

import numpy as np

from termloom_services.arrays.tallies import Tally
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.terms.occurrences import OccurrenceCounts
from termloom_services.corpus.terms.proposals import SUPPORT, WHOLE, Evidence

MOST_TERMS = 1_500_000
MOST_SEARCHED = 6_000_000
FILLED_TO = 300_000  # Terms that are seen once fill a smaller index up to this size.


def is_supported(proposed: Tally) -> np.ndarray:
    return proposed.counts @ SUPPORT + 0.5 * (proposed.numbers("length") == 1) >= 1


def worth_searching(proposed: Tally, most: int) -> Tally:
    supported = proposed.take(np.flatnonzero(is_supported(proposed)))
    return supported.take(_best(_weight(supported), most))


def worth_indexing(
    proposed: Tally, counts: OccurrenceCounts, least: int, others: int, most: int
) -> np.ndarray:
    """The rows of all that recur and of so many `others`; with more of the best others, to make `least`."""
    weight = _weight(proposed)
    recurs = (weight > 1) | ((counts.usable > 1) & (judge(proposed, counts)[1] >= COMPLETE))
    wanted = min(max(int(recurs.sum()) + others, least), most)
    rows = _best(np.where(counts.usable > 0, weight + recurs, -1), wanted)
    return rows[counts.usable[rows] > 0]


def judge(proposed: Tally, counts: OccurrenceCounts) -> tuple[np.ndarray, np.ndarray]:
    """`TermRows.evidence` and `completeness`."""
    usable = counts.usable.clip(1)
    chances = np.repeat(usable[:, None], len(Evidence), axis=1)
    chances[:, Evidence.ENTITY] = counts.recognised.clip(1)
    evidence = np.minimum(proposed.counts / chances, 1, dtype=np.float32)
    # Without tags, only recurrence tells a phrase from a chance run of words.
    doubt = 0.6 * (2 * counts.guessed >= usable) / usable
    return evidence, ((evidence * WHOLE).max(axis=1) * (1 - doubt)).astype(np.float32)


def _weight(proposed: Tally) -> np.ndarray:
    """Of equals, a name or a single word goes first."""
    tie = np.minimum(proposed.counts @ SUPPORT + 0.5 * (proposed.numbers("length") == 1), 8) / 8
    return (proposed.counts * WHOLE).max(axis=1).astype(float).round(2) + 1e-3 * (tie - 1)


def _best(scores: np.ndarray, most: int) -> np.ndarray:
    return (
        np.sort(np.argsort(-scores, kind="stable")[:most]) if len(scores) > most else np.arange(len(scores))
    )
