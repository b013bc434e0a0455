"""Arithmetic on many integer ranges at once."""

import numpy as np


def spread(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position in the ranges, in order, as (its range's number, the position)."""
    return np.repeat(np.arange(len(start), dtype=np.int32), end - start), within(start, end)


def within(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Every position in the ranges, in order."""
    sizes = end - start
    positions = np.repeat(start - offsets_of(sizes)[:-1], sizes)
    positions += np.arange(len(positions), dtype=np.uint32)
    return positions


def offsets_of(sizes: np.ndarray, dtype: type = np.int64) -> np.ndarray:
    """Where each of consecutive ranges starts, then where the last one ends."""
    offsets: np.ndarray = np.zeros(len(sizes) + 1, dtype)
    np.cumsum(sizes, dtype=dtype, out=offsets[1:])
    return offsets


def spread_evenly(start: np.ndarray, sizes: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Like `spread`, with up to `most` evenly spaced positions of each range."""
    kept = np.minimum(sizes, most)
    owner, step = spread(np.zeros_like(kept), kept)
    return owner, start[owner] + step * sizes[owner] // kept[owner]


def thinned(sizes: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` evenly spaced positions in each of consecutive ranges."""
    return spread_evenly(offsets_of(sizes), sizes, most)[1]


def row_items(starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The positions of all items of some ragged rows, row after row."""
    return within(starts[rows], starts[rows + 1])


def cuts(starts: np.ndarray, items: int) -> np.ndarray:
    """Row numbers that divide ragged rows into runs of about so many items, from 0 to the number of rows."""
    return np.unique(np.append(np.searchsorted(starts, np.arange(0, starts[-1], items)), len(starts) - 1))


def even_runs(sizes: np.ndarray, most: int) -> list[np.ndarray]:
    """The items' numbers, in as few runs of about equal size as keep that within `most`."""
    total = max(int(sizes.sum()), 1)
    run = (offsets_of(sizes)[:-1] + sizes // 2) * -(-total // most) // (total + 1)
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(run)) + 1) if len(sizes) else []
