"""Inverted indexes that were made apart, read as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from termloom_services.arrays.groups import grouped, shared_positions
from termloom_services.arrays.lazy import LazyArray, between, splice
from termloom_services.arrays.masks import before
from termloom_services.arrays.ranges import offsets_of

_MOST_REMEMBERED = 1_000_000
_IDS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Postings:
    """Says which rows of some columns belong to each key. A subclass adds the columns."""

    keys: np.ndarray  # Sorted and distinct.
    offsets: np.ndarray  # int32: each key's first row, then the number of rows.

    @staticmethod
    def bounds(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`keys` and `offsets` for rows that are sorted by these keys."""
        opens = keys != before(keys)
        opens[:1] = True
        firsts = np.flatnonzero(opens)
        return keys[firsts], np.append(firsts, len(keys)).astype(np.int32)


@dataclass(frozen=True)
class Runs:
    """Ranges of rows of spliced columns, ordered by the key that was asked for, and then by index."""

    owner: np.ndarray  # The key's position among those that were asked for.
    start: np.ndarray
    end: np.ndarray

    def owners(self) -> np.ndarray:
        """One for each row."""
        return np.repeat(self.owner, self.end - self.start)

    def of(self, column: np.ndarray) -> np.ndarray:
        return between(column, self.start, self.end)


class Directory:
    """Finds the rows of keys in several indexes."""

    def __init__(self, indexes: Sequence[Postings]) -> None:
        self._indexes = indexes
        self._firsts = offsets_of(np.array([index.offsets[-1] for index in indexes], np.int64))

    def column(self, name: str, shifts: np.ndarray | None = None) -> np.ndarray:
        return splice([getattr(index, name) for index in self._indexes], shifts)

    def runs(self, keys: np.ndarray) -> Runs:
        distinct, number = keys.astype(self._indexes[0].keys.dtype), None
        if (distinct[1:] <= distinct[:-1]).any():
            distinct, number = np.unique(distinct, return_inverse=True)
        found = []
        for index, first in zip(self._indexes, self._firsts, strict=False):
            asked, at = shared_positions(distinct, index.keys)
            found.append((asked, first + index.offsets[at], first + index.offsets[at + 1]))
        asked, start, end = map(np.concatenate, zip(*found, strict=True))
        run = grouped(asked)
        if number is None:
            return Runs(asked[run].astype(np.int32), start[run], end[run])
        sizes = np.bincount(asked, minlength=len(distinct))
        firsts = offsets_of(sizes)[number]
        run = between(run, firsts, firsts + sizes[number])
        return Runs(np.repeat(np.arange(len(keys), dtype=np.int32), sizes[number]), start[run], end[run])


class MergedOrder:
    """Numbers the rows of several indexes as a single one would: by the id of their key, then by index."""

    def __init__(self, directory: Directory, offsets: np.ndarray, keys: np.ndarray | None = None) -> None:
        """`offsets` are those of that single index. Without `keys`, an id is its own key."""
        self.directory, self.offsets, self._keys = directory, offsets, keys
        self._last: tuple[np.ndarray, Runs] | None = (
            None  # One column after another is read for the same ids.
        )

    def column(self, name: str, shifts: np.ndarray | None = None) -> np.ndarray:
        return cast(np.ndarray, _MergedColumn(self, self.directory.column(name, shifts)))

    def runs(self, ids: np.ndarray) -> Runs:
        if (last := self._last) and np.array_equal(last[0], ids):
            return last[1]
        runs = self.directory.runs(ids if self._keys is None else self._keys[ids])
        self._last = (ids.copy(), runs) if len(runs.owner) <= _MOST_REMEMBERED else None
        return runs

    def rows(self, merged: np.ndarray) -> np.ndarray:
        distinct, bounds = Postings.bounds(np.searchsorted(self.offsets, merged, side="right") - 1)
        runs = self.runs(distinct)
        passed = offsets_of(runs.end - runs.start)
        own_first = passed[np.searchsorted(runs.owner, np.arange(len(distinct)))]
        wanted = merged + np.repeat(own_first - self.offsets[distinct], np.diff(bounds))
        run = np.searchsorted(passed, wanted, side="right") - 1
        return runs.start[run] - passed[run] + wanted


class _MergedColumn(LazyArray):
    def __init__(self, order: MergedOrder, column: np.ndarray) -> None:
        super().__init__((int(order.offsets[-1]),), column.dtype)
        self._order, self._column = order, column

    def gather(self, rows: np.ndarray) -> np.ndarray:
        return self._column[self._order.rows(rows)]

    def between(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """It is quick for ranges that are each all of one id's rows."""
        start, end, offsets = start[end > start], end[end > start], self._order.offsets
        ids = np.searchsorted(offsets, start, side="right") - 1
        if (offsets[ids] != start).any() or (offsets[ids + 1] != end).any():
            return super().between(start, end)
        return self._order.runs(ids).of(self._column)

    def __array__(self, dtype: type | None = None, copy: bool | None = None) -> np.ndarray:
        ids = np.arange(len(self._order.offsets) - 1)
        batches = np.split(ids, range(_IDS_AT_ONCE, len(ids), _IDS_AT_ONCE))
        return np.concatenate([self._order.runs(some).of(self._column) for some in batches], dtype=dtype)
