"""From the chance that each span names a member of the class, to mentions that do not overlap."""

import numpy as np

from termloom_services.arrays.groups import join
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.matching import Matches
from termloom_services.sets.tagging.batches import SpanBatch

_LONG_FORM = 0.8  # Its say in what an abbreviation is.
_SAME_HEAD = 0.7  # How far a span speaks for a long form that ends like it.


def following_long_forms(batch: SpanBatch, chance: np.ndarray, member: np.ndarray) -> np.ndarray:
    """In a document that defines it, a short form is what its long form is. A member loses half at most."""
    short, long = batch.definitions
    if not len(short):
        return chance
    definition, row = join(long.end, batch.spans.end)
    share = np.where(batch.spans.start[row] == long.start[definition], 1, _SAME_HEAD)
    meant = np.full(len(batch), -1.0)
    np.maximum.at(meant, batch.namesakes[short[definition]], chance[row] * share)
    meant = meant[batch.namesakes]
    followed = np.where(member, np.maximum(meant, chance / 2), _LONG_FORM * meant + (1 - _LONG_FORM) * chance)
    return np.where(meant < 0, chance, followed)


def mentions_among(spans: Matches, chance: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the mentions in the text's order, and their confidence.

    A span is a mention if it is of the class and no longer one that overlaps it is.
    """
    rows = np.flatnonzero(chance >= floor)
    if not len(rows):
        return rows, chance[rows]
    start, end, size = spans.start[rows], spans.end[rows], int(spans.end[rows].max())
    confidence, longer = chance[rows].astype(np.float64), np.zeros(size)
    for length in np.unique(end - start)[::-1]:
        some = np.flatnonzero(end - start == length)
        words, own = start[some, None] + np.arange(length), confidence[some]
        confidence[some] *= 1 - longer[words].max(axis=1)
        np.maximum.at(longer, words, own[:, None])

    # The surest first: in each pass, those win that nothing surer overlaps.
    rank = np.argsort(np.lexsort((-start, confidence)))
    left, chosen = np.flatnonzero(confidence >= floor), np.zeros(len(rows), bool)
    while len(left):
        (owner, word), firsts = spread(start[left], end[left]), offsets_of((end - start)[left])[:-1]
        best, taken = np.full(size, -1), np.zeros(size, bool)
        np.maximum.at(best, word, rank[left][owner])
        wins = np.maximum.reduceat(best[word], firsts) == rank[left]
        chosen[left[wins]] = taken[word[wins[owner]]] = True
        left = left[~np.logical_or.reduceat(taken[word], firsts)]
    order = np.flatnonzero(chosen)[np.argsort(start[chosen])]
    return rows[order], confidence[order]
