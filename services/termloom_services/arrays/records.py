"""Dataclasses whose fields all have a row for each of the same things."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from scipy.sparse import vstack

T = TypeVar("T")


def take_rows(record: T, rows: np.ndarray) -> T:
    columns = vars(record).items()
    return type(record)(
        **{name: one.take(rows) if isinstance(one, pa.Array) else one[rows] for name, one in columns}
    )


def join_rows(records: Sequence[T]) -> T:
    return type(records[0])(
        **{name: _joined([getattr(one, name) for one in records]) for name in vars(records[0])}
    )


def _joined(columns: list[Any]) -> Any:
    if isinstance(columns[0], pa.Array):
        return pa.concat_arrays(columns)
    return np.concatenate(columns) if isinstance(columns[0], np.ndarray) else vstack(columns, "csr")
