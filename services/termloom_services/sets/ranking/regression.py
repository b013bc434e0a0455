"""Ridge regression from terms' profiles to "belongs to the set"."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv

from termloom_services.sets.profiles.store import ProfileRows, Profiles
from termloom_services.vectors.sparse import used_columns
from termloom_services.vectors.threads import run_steps
from termloom_shared.plain import no_progress

_SCANNED_POSTINGS = 500_000
_ROWS_A_STEP = 16_384


@dataclass(frozen=True)
class TrainingSet:
    """The examples that a round learns from: terms' profiles, each labelled as a member or not."""

    rows: ProfileRows
    ids: np.ndarray  # -1 for a phrase that is not in the index.
    member: np.ndarray  # bool
    noise: np.ndarray  # The variance of each label, which is its L2 penalty: the more, the less it counts.

    def __len__(self) -> int:
        return len(self.ids)

    def __add__(self, other: "TrainingSet") -> "TrainingSet":
        columns = zip(
            (self.ids, self.member, self.noise), (other.ids, other.member, other.noise), strict=True
        )
        return TrainingSet(self.rows + other.rows, *map(np.concatenate, columns))


@dataclass(frozen=True)
class RidgeFit:
    """The weights of a fitted ridge regression, which scores any term by its profile."""

    sparse: np.ndarray  # A weight for each feature.
    dense: np.ndarray
    used: np.ndarray  # The sparse features that the training set has.
    held_out: np.ndarray  # Each example's leave-one-out score.
    correction: np.ndarray  # What each term's score lost by its being a background negative.

    def scores(self, rows: ProfileRows) -> np.ndarray:
        return rows.sparse @ self.sparse + rows.dense @ self.dense

    def rough_scores(self, profiles: Profiles) -> np.ndarray:
        """For all terms, from the dense views and the sparse features that speak most for the set."""
        columns = self.used[self.sparse[self.used] > 0]
        sizes = profiles.postings.indptr[columns + 1] - profiles.postings.indptr[columns]
        order = np.argsort(-self.sparse[columns] / sizes.clip(1) ** 0.25)
        columns = columns[order[np.cumsum(sizes[order]) <= _SCANNED_POSTINGS]]
        return (
            self.sparse[columns] @ profiles.postings[columns] + self._scan(profiles.dense) + self.correction
        )

    def _scan(self, dense: np.ndarray) -> np.ndarray:
        """On several cores, since one cannot read memory fast enough."""
        scores = np.empty(len(dense), np.float32)

        def step(number: int) -> None:
            some = slice(number * _ROWS_A_STEP, (number + 1) * _ROWS_A_STEP)
            scores[some] = dense[some] @ self.dense

        run_steps(step, -(-len(dense) // _ROWS_A_STEP), no_progress)
        return scores


def fit(profiles: Profiles, training_set: TrainingSet) -> RidgeFit:
    """Solves in the dual. The background terms count as weak negatives; their block is inverted already."""
    sparse, dense, background = training_set.rows.sparse, training_set.rows.dense, profiles.background
    used, compact = used_columns(sparse)
    own = (compact @ compact.T).toarray() + dense @ dense.T
    across = (sparse @ background.postings).toarray() + dense @ background.rows.dense.T
    explained = across @ background.precision
    precision = inv(own - explained @ across.T + np.diag(training_set.noise), check_finite=False)
    dual = (precision @ training_set.member).astype(np.float32)
    balance = dual @ explained
    weights = -balance @ background.rows.sparse
    weights[used] += dual @ compact
    held_out = training_set.member - dual / np.diag(precision)
    correction = np.zeros(len(profiles.prior), np.float32)
    correction[background.ids] = balance * background.leverage
    return RidgeFit(weights, dual @ dense - balance @ background.rows.dense, used, held_out, correction)
