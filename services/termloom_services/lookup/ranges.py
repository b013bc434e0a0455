"""Arithmetic on many integer ranges at once."""

import numpy as np


def spread(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position in the ranges, in order, as (its range's number, the position)."""
    sizes = end - start
    owner = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    positions = np.repeat(start - offsets_of(sizes)[:-1], sizes)
    positions += np.arange(len(owner), dtype=np.uint32)
    return owner, positions


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    """Where each of consecutive ranges starts, then where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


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


def spread_evenly(start: np.ndarray, sizes: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Like `spread`, with up to `most` evenly spaced positions of each range."""
    kept = np.minimum(sizes, most)
    owner, step = spread(np.zeros_like(kept), kept)
    return owner, start[owner] + step * sizes[owner] // kept[owner]


def thinned(sizes: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` evenly spaced positions in each of consecutive ranges."""
    return spread_evenly(offsets_of(sizes), sizes, most)[1]
