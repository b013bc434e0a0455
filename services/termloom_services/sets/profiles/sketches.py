"""Dense profiles in a byte a value. A round reads all of them, and memory is what limits its speed."""

import numpy as np
from numba import njit

_SCALE = 127  # No value of a profile is above 1.
_WEIGHT_LEVELS = 2**14


def sketch(dense: np.ndarray) -> np.ndarray:
    return np.rint(dense.clip(-1, 1) * _SCALE).astype(np.int8)


def sketch_scores(rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Nearly `dense @ weights`."""
    step = max(float(np.abs(weights).max()), 1e-30) / _WEIGHT_LEVELS
    _products(rows, np.rint(weights / step).astype(np.int16), np.float32(step / _SCALE), out)


@njit(nogil=True, cache=True, fastmath=True)
def _products(rows: np.ndarray, weights: np.ndarray, scale: np.float32, out: np.ndarray) -> None:
    for row in range(len(rows)):
        total = np.int32(0)
        for column in range(len(weights)):
            total = np.int32(total + np.int32(np.int32(rows[row, column]) * np.int32(weights[column])))
        out[row] = total * scale
