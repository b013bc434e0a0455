"""Array idioms for ragged rows and string tables."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from termloom_services.lookup.ranges import offsets_of, spread
from termloom_services.lookup.strings import strings


def encode(values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct values, and each value's index among them."""
    encoded = values.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def unify(tables: Sequence[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """One table of strings for several, and where each one's entries went."""
    distinct, index = encode(pa.concat_arrays([strings([]), *tables]))
    bounds = offsets_of(np.array([len(table) for table in tables], int))
    return distinct, [index[bounds[i] : bounds[i + 1]] for i in range(len(tables))]


def compact(table: pa.Array, index: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """Drops the entries that `index` does not use."""
    used = np.zeros(len(table), bool)
    used[index] = True
    return table.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[index]


def row_items(starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The positions of all items of some ragged rows, row after row."""
    return spread(starts[rows], starts[rows + 1])[1]


def cuts(starts: np.ndarray, items: int) -> np.ndarray:
    """Row numbers that divide ragged rows into runs of about so many items, from 0 to the number of rows."""
    return np.unique(np.append(np.searchsorted(starts, np.arange(0, starts[-1], items)), len(starts) - 1))
