"""Joins, groups and look-ups on arrays of integers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.arrays.ranges import spread


def positions_in(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's place in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(values), -1)
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)


def grouped(labels: np.ndarray) -> np.ndarray:
    """The stable order of non-negative int32 labels, several times as fast as argsort."""
    packed = labels.astype(np.int64) << 32
    packed |= np.arange(len(labels), dtype=np.uint32)
    packed.sort()
    return packed.astype(np.int32)


def commonest(groups: np.ndarray, values: np.ndarray, size: int, default: int = 0) -> np.ndarray:
    """The most frequent value in each of `size` groups; the smallest on a tie."""
    pairs, counts = np.unique(groups.astype(np.int64) << 32 | values, return_counts=True)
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
    encoded = pa.array(keys).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy()


def looked_up(keys: np.ndarray, table: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value that goes with each key in `table`, or 0."""
    found = pc.index_in(pa.array(keys), value_set=pa.array(table, pa.uint64())).fill_null(-1).to_numpy()
    return np.append(values, 0)[found]


def best_of(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The position of each group's highest score, the first among equals, in the order of the groups."""
    order = np.lexsort((-scores, groups))
    return order[np.unique(groups[order], return_index=True)[1]]
