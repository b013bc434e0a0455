"""Count-based vectors: co-occurrence counts, PPMI weights and their SVD."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import coo_array, csr_array

from termloom_services.arrays.groups import grouped
from termloom_services.arrays.postings import Postings

_OVERSAMPLING = 10
_POWER_ITERATIONS = 2


def count_pairs(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each pair occurs. Pairs with a negative id are dropped."""
    kept = (rows >= 0) & (columns >= 0)
    at = rows[kept].astype(np.int32), columns[kept].astype(np.int32)
    return coo_array((np.ones(len(at[0]), np.float32), at), shape=shape).tocsr()


def used_columns(rows: csr_array) -> tuple[np.ndarray, csr_array]:
    """The columns that hold a value, and the rows with just those. scipy's work grows with the width."""
    order = grouped(rows.indices)
    used, bounds = Postings.bounds(rows.indices[order])
    column = np.empty(len(order), np.int32)
    column[order] = np.repeat(np.arange(len(used), dtype=np.int32), np.diff(bounds))
    return used, csr_array((rows.data, column, rows.indptr), (rows.shape[0], len(used)))


def heaviest(rows: csr_array, most: int) -> csr_array:
    """Keeps the largest values of each row, in place."""
    for row in np.flatnonzero(np.diff(rows.indptr) > most):
        values = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        values[np.argpartition(values, -most)[:-most]] = 0
    rows.eliminate_zeros()
    return rows


def ppmi(counts: csr_array, *, smoothing: float = 0.75) -> csr_array:
    """Positive pointwise mutual information.

    Context counts are raised to the power `smoothing`, which keeps rare contexts from dominating.
    """
    weights = counts.astype(np.float32)
    contexts = weights.sum(axis=0, dtype=np.float64) ** smoothing
    shares = (contexts / (contexts.sum() or 1)).astype(np.float32)
    expected = np.repeat(weights.sum(axis=1), np.diff(weights.indptr)) * shares[weights.indices]
    weights.data = np.maximum(np.log(weights.data / expected), 0)
    weights.eliminate_zeros()
    return weights


def svd(matrix: csr_array, dimensions: int, *, power: float = 0.5, seed: int = 0) -> np.ndarray:
    """U * S**power of a randomized truncated SVD. Columns past the matrix's rank are zero."""
    result = np.zeros((matrix.shape[0], dimensions), np.float32)
    if not matrix.nnz:
        return result
    matrix = matrix.astype(np.float32, copy=False)
    transposed = matrix.T.tocsr()
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[0], dimensions + _OVERSAMPLING), "f4")
    for _ in range(_POWER_ITERATIONS + 1):
        spanned = matrix @ (transposed @ basis)
        squares, axes = _principal_axes(spanned)
        basis = spanned @ (axes / np.sqrt(squares)).astype(np.float32)
    squares, axes = _principal_axes(transposed @ basis)
    found = basis @ (axes * squares ** (power / 2))[:, :dimensions].astype(np.float32)
    result[:, : found.shape[1]] = found
    return result


def _principal_axes(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Squared singular values and right singular vectors, largest first. Much faster than QR."""
    gram = np.zeros((tall.shape[1], tall.shape[1]))
    for start in range(0, len(tall), 8192):
        block = tall[start : start + 8192].astype(np.float64)
        gram += block.T @ block
    squares, axes = eigh(gram)
    kept = np.flatnonzero(squares > squares[-1] * 1e-11)[::-1]
    return squares[kept], axes[:, kept]
