"""Some ranges of rows, which are numbered anew from 0."""

import numpy as np

from termloom_services.arrays.lazy import stretches
from termloom_services.arrays.ranges import offsets_of, spread


class RowRanges:
    """The ranges are in order and do not overlap. A *position* counts the selected rows only."""

    def __init__(self, start: np.ndarray, end: np.ndarray) -> None:
        self.start, self.end = start.astype(np.int64), end.astype(np.int64)
        self._firsts = offsets_of(self.end - self.start)
        self.shifts = self.start - self._firsts[:-1]  # From each range's positions to its rows.

    @staticmethod
    def where(mask: np.ndarray, breaks: np.ndarray) -> "RowRanges":
        """No range goes on over one of the `breaks`."""
        bounds = np.union1d(np.flatnonzero(np.diff(mask, prepend=False, append=False)), breaks)
        kept = mask[bounds[:-1]]
        return RowRanges(bounds[:-1][kept], bounds[1:][kept])

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def rows(self, positions: np.ndarray | None = None) -> np.ndarray:
        """Those at the positions; by default, all."""
        if positions is None:
            return spread(self.start, self.end)[1]
        shifts = self.shifts[np.searchsorted(self._firsts[1:-1], positions, side="right")]
        return (positions + shifts).astype(positions.dtype)

    def positions(self, rows: np.ndarray) -> np.ndarray:
        """-1 for a row that is not selected."""
        if not len(self.start):
            return np.full(len(rows), -1)
        at = np.searchsorted(self.start[1:], rows, side="right")
        return np.where((rows >= self.start[at]) & (rows < self.end[at]), rows - self.shifts[at], -1)

    def of(self, values: np.ndarray) -> np.ndarray:
        return stretches(values, self.start, self.end)

    def items(self, starts: np.ndarray) -> "RowRanges":
        """Those of ragged rows."""
        return RowRanges(starts[self.start], starts[self.end])

    def offsets(self, starts: np.ndarray) -> np.ndarray:
        """The `starts` of ragged rows, as positions among their `items`."""
        items = self.items(starts)
        return np.append(self.of(starts) - np.repeat(items.shifts, self.end - self.start), len(items))
