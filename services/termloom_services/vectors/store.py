"""Word vectors as they are stored, whether trained here or uploaded."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Vectors:
    keys: pa.Array
    matrix: np.ndarray  # float32, a row a key.
    counts: np.ndarray  # int64 a key: its occurrences in the corpus, or 0 if unknown.

    def rows(self, keys: pa.Array | list[str]) -> np.ndarray:
        """The row of each key, or -1."""
        return positions(keys, self.keys)

    def take(self, rows: np.ndarray) -> "Vectors":
        return Vectors(self.keys.take(rows), self.matrix[rows], self.counts[rows])


def positions(words: pa.Array | list[str], among: pa.Array) -> np.ndarray:
    """Where each word first stands in `among`, or -1."""
    found = pc.index_in(pa.array(words, among.type), value_set=among)
    return found.fill_null(-1).to_numpy().astype(np.int64)


def unit_rows(matrix: Any) -> Any:
    """A dense or CSR matrix with its rows scaled to length 1. Rows of zeros stay so."""
    dense = isinstance(matrix, np.ndarray)
    scaled = matrix.astype(np.float32)
    squares = np.einsum("ij,ij->i", scaled, scaled) if dense else scaled.multiply(scaled).sum(axis=1)
    lengths = np.where(squares > 0, np.sqrt(squares), 1)
    if dense:
        scaled /= lengths[:, None]
    else:
        scaled.data /= np.repeat(lengths, np.diff(scaled.indptr))
    return scaled
