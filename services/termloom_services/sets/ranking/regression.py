"""Ridge regression from terms' profiles to "belongs to the set"."""

import threading
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.linalg import inv

from termloom_services.arrays.groups import shared_positions
from termloom_services.arrays.strings import positions
from termloom_services.sets.profiles.blocks import ProfileRows
from termloom_services.sets.profiles.store import Profiles
from termloom_services.vectors.sparse import used_columns

_SCANNED_POSTINGS = 500_000

_scratch = threading.local()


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

    columns: np.ndarray  # The sparse features that have a weight.
    sparse: np.ndarray
    dense: np.ndarray
    trained: int  # The training set has the first so many of `columns`, which are sorted.
    held_out: np.ndarray  # Each example's leave-one-out score.
    background: np.ndarray  # The background terms,
    lost: np.ndarray  # and what each one's score lost by its being a negative.

    def weights(self, columns: np.ndarray) -> np.ndarray:
        """Of sparse features that the training set has."""
        return self.sparse[self.columns[: self.trained].searchsorted(columns)]

    def correction(self, ids: np.ndarray) -> np.ndarray:
        """What to add to the scores of terms that may be in the background."""
        return np.append(self.lost, np.float32(0))[
            positions(pa.array(ids), pa.array(self.background.astype(ids.dtype)))
        ]

    def scores(self, rows: ProfileRows) -> np.ndarray:
        # New zeros for millions of features would cost more than the fit.
        if len(getattr(_scratch, "weights", ())) <= (width := rows.sparse.shape[1]):
            _scratch.weights = np.zeros(width + 1, np.float32)
        _scratch.weights[self.columns] = self.sparse
        try:
            return rows.sparse @ _scratch.weights[:width] + rows.dense @ self.dense
        finally:
            _scratch.weights[self.columns] = 0

    def rough_scores(self, profiles: Profiles) -> np.ndarray:
        """For all terms, from the dense views and the sparse features that speak most for the set."""
        search, telling = profiles.search, np.flatnonzero(self.sparse[: self.trained] > 0)
        sizes = search.sizes(self.columns[telling])
        order = np.argsort(-self.sparse[telling] / np.sqrt(np.sqrt(sizes.clip(1), dtype=np.float32)))
        telling = np.sort(telling[order[np.cumsum(sizes[order]) <= _SCANNED_POSTINGS]])
        scores = search.dense_scores(self.dense)
        column, holders = search.holders(self.columns[telling])
        scores += self.sparse[telling[column]] @ holders
        scores = scores if profiles.row is None else scores[profiles.row]
        scores[self.background] += self.lost
        return scores


def fit(profiles: Profiles, training_set: TrainingSet) -> RidgeFit:
    """Solves in the dual. The background terms count as weak negatives; their block is inverted already."""
    dense, background = training_set.rows.dense, profiles.background
    used, compact = used_columns(training_set.rows.sparse)
    ours, theirs = shared_positions(used, background.columns)
    own = (compact @ compact.T).toarray() + dense @ dense.T
    across = (compact[:, ours] @ background.postings[theirs]).toarray() + dense @ background.rows.dense.T
    explained = across @ background.precision
    precision = inv(own - explained @ across.T + np.diag(training_set.noise), check_finite=False)
    dual = (precision @ training_set.member).astype(np.float32)
    balance = dual @ explained
    weights, against = dual @ compact, background.postings @ -balance
    weights[ours] += against[theirs]
    return RidgeFit(
        np.append(used, np.delete(background.columns, theirs)),
        np.append(weights, np.delete(against, theirs)),
        dual @ dense - balance @ background.rows.dense,
        len(used),
        training_set.member - dual / np.diag(precision),
        background.ids,
        balance * background.leverage,
    )
