"""Which column of the sparse profiles each feature has."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csc_array, csr_array

from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.strings import positions
from termloom_services.sets.profiles.views import SPARSE_VIEWS, WEIGHTS, inverse_frequency, weighted

_SPARE_SHARE, _LEAST_SPARE = 0.25, 100_000

# By view: some sorted features, and how many terms have each.
SharedFeatures = Mapping[str, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class FeatureColumns:
    """A view's columns are the training's, in the order of their features, and then the increments'."""

    views: dict[str, list[int]]  # Each view's first column and end.
    filled: dict[str, list[int]]  # Where its sorted columns end, and where the spare ones start.
    features: np.ndarray  # uint64 a column.
    idf: np.ndarray  # float32 a column.
    terms: int  # At the training.

    @staticmethod
    def of(shared: SharedFeatures, terms: int, *, may_grow: bool) -> "FeatureColumns":
        views, filled, width = {}, {}, 0
        for name, (hashes, _) in shared.items():
            end = width + len(hashes)
            views[name] = [width, width := end + may_grow * int(_LEAST_SPARE + _SPARE_SHARE * len(hashes))]
            filled[name] = [end, end]
        columns = FeatureColumns(
            views, filled, np.zeros(width, np.uint64), np.zeros(width, np.float32), terms
        )
        for name, (hashes, holders) in shared.items():
            own = slice(views[name][0], filled[name][0])
            columns.features[own], columns.idf[own] = hashes, inverse_frequency(holders, terms)
        return columns

    def extended(self, shared: SharedFeatures) -> "FeatureColumns":
        """With the new features, as far as there are spare columns."""
        features, idf, filled = self.features.copy(), self.idf.copy(), {}
        for name, (hashes, holders) in shared.items():
            trained, end = self.filled[name]
            new = np.flatnonzero(self.find(name, hashes) < 0)[: self.views[name][1] - end]
            own = slice(end, end + len(new))
            features[own], idf[own] = hashes[new], inverse_frequency(holders[new], self.terms)
            filled[name] = [trained, own.stop]
        return replace(self, filled=filled, features=features, idf=idf)

    def find(self, view: str, hashes: np.ndarray) -> np.ndarray:
        """The features' columns, or -1."""
        first, (trained, end) = self.views[view][0], self.filled[view]
        place = positions_in(self.features[first:trained], hashes)
        columns = np.where(place < 0, -1, first + place)
        if end > trained:
            late = positions(pa.array(hashes[place < 0]), pa.array(self.features[trained:end]))
            columns[place < 0] = np.where(late < 0, -1, trained + late)
        return columns.astype(np.int32)

    def rows(self, view: str, hashes: np.ndarray, counts: csc_array) -> csr_array:
        """One of SPARSE_VIEWS in the profiles of some phrases, from `count_features`."""
        columns = self.find(view, hashes)
        idf = inverse_frequency(np.ones(len(hashes)), self.terms)
        idf[columns >= 0] = self.idf[columns[columns >= 0]]
        return self.placed(
            view, weighted(counts, idf, columns >= 0, SPARSE_VIEWS[view].most), columns[columns >= 0]
        )

    def placed(self, view: str, rows: csr_array, columns: np.ndarray) -> csr_array:
        """Unit rows, weighted and moved to their columns."""
        arrays = (
            rows.data * np.float32(WEIGHTS[view] ** 0.5),
            columns[rows.indices],
            rows.indptr.astype(np.int32),
        )
        placed = csr_array(arrays, (rows.shape[0], len(self.features)))
        placed.sort_indices()
        return placed
