"""Array idioms for joins and groups."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.lookup.ranges import offsets_of, spread


def join(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of all pairs of equal values."""
    order = np.argsort(right, kind="stable")
    ordered = right[order]
    owner, at = spread(np.searchsorted(ordered, left), np.searchsorted(ordered, left, side="right"))
    return owner, order[at]


def numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order of appearance, and each key's number. Faster than sorting."""
    encoded = pa.array(keys).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy()


def looked_up(keys: np.ndarray, table: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value that goes with each key in `table`, or 0."""
    found = pc.index_in(pa.array(keys), value_set=pa.array(table, pa.uint64())).fill_null(-1).to_numpy()
    return np.append(values, 0)[found]


def best_of(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The position of each group's highest score, the first among equals, in the order of the groups."""
    order = np.lexsort((-scores, groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def count_within(flags: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    totals = offsets_of(flags)
    return totals[np.maximum(ends, starts)] - totals[starts]
