"""Ridge regression from the judged terms' profiles to "belongs to the set"."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, inv
from scipy.sparse import csr_array, vstack

from termloom_services.expansion.profiles import Profiles

BACKGROUND_NOISE = 3.0
_SCANNED_POSTINGS = 600_000


@dataclass(frozen=True)
class Lessons:
    """Rows to learn from."""

    sparse: csr_array
    dense: np.ndarray
    label: np.ndarray  # 1 for members, else 0.
    noise: np.ndarray  # How little each is trusted.


@dataclass(frozen=True)
class Fit:
    columns: np.ndarray  # The sparse features that have a weight.
    sparse: np.ndarray  # A weight for every feature.
    dense: np.ndarray
    held_out: np.ndarray  # What each lesson would score had it been left out.

    def exact(self, profiles: Profiles, ids: np.ndarray) -> np.ndarray:
        return profiles.sparse[ids] @ self.sparse + profiles.dense[ids] @ self.dense

    def rough(self, profiles: Profiles) -> np.ndarray:
        """Scores for all terms, from the dense views and the sparse features that speak most for the set."""
        columns = self.columns[self.sparse[self.columns] > 0]
        sizes = profiles.postings.indptr[columns + 1] - profiles.postings.indptr[columns]
        order = np.argsort(-self.sparse[columns] / sizes.clip(1) ** 0.25)
        columns = columns[order[np.cumsum(sizes[order]) <= _SCANNED_POSTINGS]]
        return self.sparse[columns] @ profiles.postings[columns] + profiles.dense @ self.dense


def fit(profiles: Profiles, lessons: Lessons, weights: dict[str, float]) -> Fit:
    """Solves in the dual, with the background sample as weak negatives. `weights` are the views'."""
    size = len(lessons.label)
    rows = vstack([lessons.sparse, profiles.sparse[profiles.background]], "csr")
    columns, local = np.unique(rows.indices, return_inverse=True)
    rows = csr_array((rows.data, local.astype(np.int32), rows.indptr), (rows.shape[0], len(columns)))
    dense = np.vstack([lessons.dense, profiles.dense[profiles.background]])
    sparse_weights = _per_column(profiles.sparse_views, weights, columns)
    dense_weights = _per_column(profiles.dense_views, weights, np.arange(dense.shape[1]))

    by_feature = rows.T.tocsr()
    scaled = rows[:size]
    scaled.data = scaled.data * sparse_weights[scaled.indices]
    kernel = (scaled @ by_feature).toarray() + (lessons.dense * dense_weights) @ dense.T
    own, across = kernel[:, :size], kernel[:, size:]
    view_weights = np.array([weights[view] for view in (*profiles.sparse_views, *profiles.dense_views)], "f4")
    background = np.tensordot(view_weights, profiles.background_kernels, 1)
    background[np.diag_indices_from(background)] += BACKGROUND_NOISE
    explained = cho_solve(cho_factor(background, check_finite=False), across.T, check_finite=False)
    precision = inv(own - across @ explained + np.diag(lessons.noise), check_finite=False)
    dual = precision @ lessons.label
    held_out = lessons.label - dual / np.diag(precision)
    dual = np.concatenate([dual, -explained @ dual], dtype=np.float32)

    sparse = np.zeros(profiles.sparse.shape[1], np.float32)
    sparse[columns] = by_feature @ dual * sparse_weights
    return Fit(columns, sparse, dual @ dense * dense_weights, held_out)


def _per_column(views: dict[str, list[int]], weights: dict[str, float], columns: np.ndarray) -> np.ndarray:
    view = np.searchsorted([end for _, end in views.values()], columns, side="right")
    return np.array([weights[name] for name in views], np.float32)[view]
