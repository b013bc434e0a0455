"""Fingerprints of stored dataclasses, which rounding on another processor leaves alike."""

import dataclasses

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse

from termloom_services.vectors.sparse import used_columns
from termloom_shared.plain import digest

TOLERANCE = 1e-3  # Of an array's length as a vector.
_WIDEST = 2**28  # Columns.


def fingerprint(value, path=""):
    """For each field by its path, a hash or, of floats, a sketch."""
    if dataclasses.is_dataclass(value):
        fields = ((f"{path}.{one.name}", getattr(value, one.name)) for one in dataclasses.fields(value))
        return {key: mark for name, field in fields for key, mark in fingerprint(field, name).items()}
    if isinstance(value, pa.Array | pa.ChunkedArray | pa.Table):
        return {path: digest(value.to_pylist())[:8]}
    if isinstance(value, list) and value and all(isinstance(one, float) for one in value):
        value = np.array(value)
    if issparse(value) or isinstance(value, np.ndarray | float):
        array = value if issparse(value) else np.atleast_1d(value)
        if issparse(array) or array.dtype.kind == "f":
            return {path: _sketch(array)}
        value = array.tolist()
    return {path: digest(value)[:8]}


def differences(ours, theirs, tolerance):
    """The paths at which two fingerprints differ by more than rounding."""

    def alike(one, other):
        if isinstance(one, list) and isinstance(other, list):
            return np.allclose(one, other, rtol=0, atol=tolerance * one[0])
        return one == other

    return [path for path in ours | theirs if not alike(ours.get(path), theirs.get(path))]


def _sketch(array):
    """The lengths of the array and of three random sums of its rows, which an SVD's signs do not alter."""
    if issparse(array) and array.shape[1] > _WIDEST:
        array = used_columns(array)[1]
    rows = array if issparse(array) else np.nan_to_num(array, posinf=0, neginf=0)
    rows = (rows[:, None] if rows.ndim == 1 else rows).astype(np.float64)
    weights = np.random.default_rng(rows.shape).uniform(-2, 2, (3, rows.shape[0]))
    lengths = [(rows * rows).sum() ** 0.5, *np.linalg.norm(weights @ rows, axis=1)]
    return [float(f"{length:.5g}") for length in lengths]
