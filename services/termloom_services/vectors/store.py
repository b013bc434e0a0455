"""Word vectors as they are stored, whether trained here or uploaded."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from termloom_services.arrays.strings import positions


@dataclass(frozen=True)
class Vectors:
    """A vector for each of some words or terms."""

    keys: pa.Array
    matrix: np.ndarray  # float32, a row a key.
    counts: np.ndarray  # int64 a key: its occurrences in the corpus, or 0 if unknown.

    def rows(self, keys: pa.Array | list[str]) -> np.ndarray:
        """The row of each key, or -1."""
        return positions(keys, self.keys)

    def take(self, rows: np.ndarray) -> "Vectors":
        return Vectors(self.keys.take(rows), self.matrix[rows], self.counts[rows])


def row_products(left: Any, right: Any) -> np.ndarray:
    """The dot product of each row with its counterpart, for dense or CSR matrices."""
    if isinstance(left, np.ndarray):
        return np.einsum("ij,ij->i", left, right)
    return left.multiply(right).sum(axis=1)


def unit_rows(matrix: Any) -> Any:
    """A dense or CSR matrix with its rows scaled to length 1. Rows of zeros stay so."""
    scaled = matrix.astype(np.float32)
    squares = row_products(scaled, scaled) if isinstance(matrix, np.ndarray) else _squared_lengths(scaled)
    lengths = np.where(squares > 0, np.sqrt(squares), 1)
    if isinstance(matrix, np.ndarray):
        scaled /= lengths[:, None]
    else:
        scaled.data /= np.repeat(lengths, np.diff(scaled.indptr))
    return scaled


def _squared_lengths(rows: Any) -> np.ndarray:
    """`multiply` would set aside room for four times the values."""
    return type(rows)((rows.data**2, rows.indices, rows.indptr), rows.shape).sum(axis=1)
