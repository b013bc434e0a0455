"""Weights for labels that come in numbers, such as a pair's or a pattern's mentions."""

import numpy as np

from termloom_services.arrays.groups import ranks

_ROWS_OF_A_KIND, _ROWS_IN_ALL = 40, 4_000


def shared_weights(kind: np.ndarray, chosen: np.ndarray, most: float) -> np.ndarray:
    """Weights for some chosen rows. Those of one kind share the square root of their number, or `most`."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(chosen))
    rows = rows[np.argsort(kind[rows], kind="stable")]
    _, group, counts = np.unique(kind[rows], return_inverse=True, return_counts=True)
    each = np.clip(_ROWS_IN_ALL // max(len(counts), 1), 1, _ROWS_OF_A_KIND)
    kept = ranks(group) < each
    counts = np.minimum(counts, each)
    weights = np.zeros(len(kind))
    weights[rows[kept]] = (np.minimum(np.sqrt(counts), most) / counts)[group[kept]]
    return weights


def at_most(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * min(1, total / max(weights.sum(), 1e-9))
