"""Joins, groups and look-ups on arrays of integers."""

import numpy as np
import pyarrow as pa

from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import encode, positions

_FEW = 256
_SAMPLE_STEP = 8


def positions_in(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's place in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(values), -1)
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)


def shared_positions(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where two sorted arrays of distinct values have the same. It costs in proportion to the shorter."""
    if len(one) > len(other):
        return shared_positions(other, one)[::-1]
    if not len(one):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    if len(one) <= _FEW:
        places = other.searchsorted(one)
        found = np.flatnonzero(other.take(places, mode="clip") == one)
        return found, places[found]
    first = one.searchsorted(other[0])
    some = one[first : one.searchsorted(other[-1], "right")]
    if other[-1] - other[0] == len(other) - 1:  # It has every number in its range.
        return np.arange(first, first + len(some)), (some - other[0]).astype(np.int64)
    places = other.searchsorted(some)
    found = np.flatnonzero(other[places] == some)
    return found + first, places[found]


def pair_keys(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """One int64 for each pair of non-negative int32s. It sorts as the pair does, and `>> 32` gives `high`."""
    return high.astype(np.int64, copy=False) << 32 | low


def grouped(labels: np.ndarray) -> np.ndarray:
    """The stable order of non-negative int32 labels, several times as fast as argsort."""
    packed = labels.astype(np.int64) << 32
    packed |= np.arange(len(labels), dtype=np.uint32)
    packed.sort()
    return packed.astype(np.int32)


def commonest(groups: np.ndarray, values: np.ndarray, size: int, default: int = 0) -> np.ndarray:
    """The most frequent value in each of `size` groups; the smallest on a tie."""
    pairs, counts = np.unique(pair_keys(groups, values), return_counts=True)
    pairs = pairs[np.argsort(-counts, kind="stable")[::-1]]
    result = np.full(size, default, np.int32)
    result[pairs >> 32] = pairs.astype(np.int32)
    return result


def join(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of all pairs of equal values."""
    order = np.argsort(right, kind="stable")
    ordered = right[order]
    owner, at = spread(np.searchsorted(ordered, left), np.searchsorted(ordered, left, side="right"))
    return owner, order[at]


def numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order of appearance, and each key's number. Faster than sorting."""
    distinct, number = encode(pa.array(keys))
    return distinct.to_numpy(), number


def sorted_distinct(keys: np.ndarray) -> np.ndarray:
    """Many times as fast as `np.unique`, which hashes."""
    ordered = np.sort(keys)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def first_equal(keys: np.ndarray) -> np.ndarray:
    """For each key, the position of the first one that equals it."""
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]


def ranks(groups: np.ndarray) -> np.ndarray:
    """Each item's place among its equals in a sorted array."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def looked_up(keys: np.ndarray, table: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value that goes with each key in `table`, or 0."""
    return np.append(values, 0)[positions(pa.array(keys), pa.array(table, pa.uint64()))]


def best_among(scores: np.ndarray, allowed: np.ndarray, most: int) -> np.ndarray:
    """The positions, in order, of the highest scores that the mask allows."""
    if len(scores) > _SAMPLE_STEP**2 * most > 0:  # A sample shows what most scores fall short of.
        sample = np.where(allowed[::_SAMPLE_STEP], scores[::_SAMPLE_STEP], -np.inf)
        likely = allowed & (scores >= np.partition(sample, -most)[-most])
        allowed = likely if np.count_nonzero(likely) >= most else allowed
    ids = np.flatnonzero(allowed)
    return np.sort(ids[np.argpartition(scores[ids], -most)[-most:]]) if len(ids) > most else ids


def best_of(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The position of each group's highest score, the first among equals, in the order of the groups."""
    order = np.lexsort((-scores, groups))
    return order[np.unique(groups[order], return_index=True)[1]]
