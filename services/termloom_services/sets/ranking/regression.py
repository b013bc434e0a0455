"""Ridge regression from terms' profiles to "belongs to the set"."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv

from termloom_services.sets.profiles.store import Profiles, Rows
from termloom_services.vectors.sparse import used_columns
from termloom_services.vectors.threads import run_steps
from termloom_shared.plain import no_progress

_SCANNED_POSTINGS = 500_000
_ROWS_A_STEP = 16_384


@dataclass(frozen=True)
class Lessons:
    rows: Rows
    ids: np.ndarray  # -1 for a phrase that is not in the index.
    member: np.ndarray  # bool
    noise: np.ndarray  # How little each is trusted.

    def __len__(self) -> int:
        return len(self.ids)

    def __add__(self, other: "Lessons") -> "Lessons":
        columns = zip(
            (self.ids, self.member, self.noise), (other.ids, other.member, other.noise), strict=True
        )
        return Lessons(self.rows + other.rows, *map(np.concatenate, columns))


@dataclass(frozen=True)
class Fit:
    sparse: np.ndarray  # A weight for each feature.
    dense: np.ndarray
    taught: np.ndarray  # The sparse features that the lessons have.
    held_out: np.ndarray  # What each lesson would score had it been left out.
    amends: np.ndarray  # What each term lost by being one of the background's.

    def scores(self, rows: Rows) -> np.ndarray:
        return rows.sparse @ self.sparse + rows.dense @ self.dense

    def rough_scores(self, profiles: Profiles) -> np.ndarray:
        """For all terms, from the dense views and the sparse features that speak most for the set."""
        columns = self.taught[self.sparse[self.taught] > 0]
        sizes = profiles.postings.indptr[columns + 1] - profiles.postings.indptr[columns]
        order = np.argsort(-self.sparse[columns] / sizes.clip(1) ** 0.25)
        columns = columns[order[np.cumsum(sizes[order]) <= _SCANNED_POSTINGS]]
        return self.sparse[columns] @ profiles.postings[columns] + self._scan(profiles.dense) + self.amends

    def _scan(self, dense: np.ndarray) -> np.ndarray:
        """On several cores, since one cannot read memory fast enough."""
        scores = np.empty(len(dense), np.float32)

        def step(number: int) -> None:
            some = slice(number * _ROWS_A_STEP, (number + 1) * _ROWS_A_STEP)
            scores[some] = dense[some] @ self.dense

        run_steps(step, -(-len(dense) // _ROWS_A_STEP), no_progress)
        return scores


def fit(profiles: Profiles, lessons: Lessons) -> Fit:
    """Solves in the dual. The background terms count as weak negatives; their block is inverted already."""
    sparse, dense, background = lessons.rows.sparse, lessons.rows.dense, profiles.background
    taught, compact = used_columns(sparse)
    own = (compact @ compact.T).toarray() + dense @ dense.T
    across = (sparse @ background.postings).toarray() + dense @ background.rows.dense.T
    explained = across @ background.precision
    precision = inv(own - explained @ across.T + np.diag(lessons.noise), check_finite=False)
    dual = (precision @ lessons.member).astype(np.float32)
    balance = dual @ explained
    weights = -balance @ background.rows.sparse
    weights[taught] += dual @ compact
    held_out = lessons.member - dual / np.diag(precision)
    amends = np.zeros(len(profiles.prior), np.float32)
    amends[background.ids] = balance * background.leverage
    return Fit(weights, dual @ dense - balance @ background.rows.dense, taught, held_out, amends)
