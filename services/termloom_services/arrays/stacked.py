"""Sparse matrices that lie in many files, of which some rows are read at a time."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.lazy import Reordered, between, splice, splice_offsets
from termloom_services.arrays.ranges import offsets_of


class _StackedRows:
    def __init__(self, blocks: Sequence[csr_array], order: np.ndarray | None) -> None:
        self._order = order
        self._data, self._indices = (
            splice([getattr(one, name) for one in blocks]) for name in ("data", "indices")
        )
        self._indptr = splice_offsets([one.indptr for one in blocks])
        self.shape = len(self._indptr) - 1 if order is None else len(order), blocks[0].shape[1]

    def __getitem__(self, ids: np.ndarray) -> csr_array:
        rows = ids if self._order is None else self._order[ids]
        start, end = self._indptr[rows], self._indptr[rows + 1]
        data, indices = (between(one, start, end) for one in (self._data, self._indices))
        return csr_array((data, indices, offsets_of(end - start, np.int32)), (len(rows), self.shape[1]))


def stacked(blocks: Sequence[csr_array], order: np.ndarray | None = None) -> csr_array:
    """Stands for `vstack(blocks)[order]`, for indexing by an array of rows."""
    return blocks[0] if len(blocks) == 1 and order is None else cast(csr_array, _StackedRows(blocks, order))


def stacked_dense(blocks: Sequence[np.ndarray], order: np.ndarray | None = None) -> np.ndarray:
    return splice(blocks) if order is None else cast(np.ndarray, Reordered(splice(blocks), order))
