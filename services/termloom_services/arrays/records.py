"""Dataclasses whose fields all have a row for each of the same things."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from scipy.sparse import vstack

T = TypeVar("T")


def take_rows(record: T, rows: np.ndarray) -> T:
    return type(record)(**{name: _taken(column, rows) for name, column in vars(record).items()})


def join_rows(records: Sequence[T], rows: np.ndarray | None = None) -> T:
    """With `rows`, only those of the joined ones, which needs no more memory than they and one column."""
    columns = ((name, _joined([getattr(one, name) for one in records])) for name in vars(records[0]))
    return type(records[0])(**{name: one if rows is None else _taken(one, rows) for name, one in columns})


def _taken(column: Any, rows: np.ndarray) -> Any:
    return column.take(rows) if isinstance(column, pa.Array) else column[rows]


def _joined(columns: list[Any]) -> Any:
    if isinstance(columns[0], pa.Array):
        return pa.concat_arrays(columns)
    return np.concatenate(columns) if isinstance(columns[0], np.ndarray) else vstack(columns, "csr")
