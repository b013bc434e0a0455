"""Sparse matrices that lie in many files, of which some rows are read at a time."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from scipy.sparse import csr_array, vstack

from termloom_services.arrays.lazy import Reordered, splice
from termloom_services.arrays.postings import Postings
from termloom_services.arrays.ranges import offsets_of


class _StackedRows:
    def __init__(self, blocks: Sequence[csr_array], order: np.ndarray | None) -> None:
        self._blocks, self._order = blocks, order
        self._starts = offsets_of(np.array([block.shape[0] for block in blocks]))
        self.shape = int(self._starts[-1]) if order is None else len(order), blocks[0].shape[1]

    def __getitem__(self, ids: np.ndarray) -> csr_array:
        rows = np.asarray(ids if self._order is None else self._order[ids], np.int64)
        block = np.searchsorted(self._starts[1:], rows, side="right")
        order = np.argsort(block, kind="stable")
        numbers, bounds = Postings.bounds(block[order])
        parts = [
            self._blocks[number][rows[order[first:end]] - self._starts[number]]
            for number, first, end in zip(numbers, bounds, bounds[1:], strict=False)
        ]
        taken = vstack(parts, "csr") if parts else self._blocks[0][rows]
        return taken[np.argsort(order)] if (np.diff(order) < 0).any() else taken


def stacked(blocks: Sequence[csr_array], order: np.ndarray | None = None) -> csr_array:
    """Stands for `vstack(blocks)[order]`, for indexing by an array of rows."""
    return blocks[0] if len(blocks) == 1 and order is None else cast(csr_array, _StackedRows(blocks, order))


def stacked_dense(blocks: Sequence[np.ndarray], order: np.ndarray | None = None) -> np.ndarray:
    return splice(blocks) if order is None else cast(np.ndarray, Reordered(splice(blocks), order))
