"""The dense space of the profiles. It is fitted to a sample, and any term can be folded into it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from termloom_services.arrays.groups import positions_in, sorted_distinct
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.records import join_rows, take_rows
from termloom_services.sets.profiles.columns import FeatureColumns
from termloom_services.sets.profiles.counting import BlockCounts
from termloom_services.sets.profiles.embedding import TermMeans, centred, mean_direction
from termloom_services.sets.profiles.views import COARSE_VIEWS
from termloom_services.vectors.sparse import svd, used_columns
from termloom_services.vectors.store import unit_rows

SURROUNDINGS = ("neighbours", "governors", "topics")

_FITTED_ROWS = 16_000
_COARSE_DIMENSIONS = 10
_FOLDING_PENALTY = 1.0


@dataclass(frozen=True)
class Reduction:
    """Takes rows of sparse features to U * S**power of a sample's SVD."""

    features: np.ndarray  # Sorted.
    axes: np.ndarray

    @staticmethod
    def fit(features: np.ndarray, sample: csr_array, dimensions: int, seed: int, power: float) -> "Reduction":
        kept = np.flatnonzero(np.bincount(sample.indices, minlength=len(features)) > 1)
        sample = sample[:, kept]
        return Reduction(features[kept], sample.T @ svd(sample, dimensions, power=power - 2, seed=seed))

    def apply(self, features: np.ndarray, rows: csr_array) -> np.ndarray:
        """`features` has one for each column."""
        place = positions_in(self.features, features)
        rows = rows[:, np.flatnonzero(place >= 0)]
        arrays = rows.data, place[place >= 0].astype(np.int32)[rows.indices], rows.indptr
        return csr_array(arrays, (rows.shape[0], len(self.features))) @ self.axes


@dataclass(frozen=True)
class DenseSpace:
    """The four after the first are those of COARSE_VIEWS."""

    contexts: Reduction  # Its features are columns of the sparse profiles.
    entities: Reduction
    tags: Reduction
    sides: Reduction
    shapes: Reduction
    word_mean: np.ndarray
    theme_mean: np.ndarray
    # From a term's themes and a 1 to the vector of a word of it that word2vec has not read: the "à la carte"
    # embedding of Khodak et al. (2018).
    folding: np.ndarray

    def context_rows(self, sparse: csr_array) -> np.ndarray:
        return unit_rows(sparse[:, self.contexts.features] @ self.contexts.axes)

    def other_views(self, block: BlockCounts) -> dict[str, np.ndarray]:
        views = {name: getattr(self, name).apply(*_shares(*block.features(name))) for name in COARSE_VIEWS}
        if not len(self.word_mean):
            return views
        themes = centred(block.means.themes, self.theme_mean)
        words = block.means.words + block.means.unknown[:, None] * (_with_ones(themes) @ self.folding)
        return views | {"word2vec": centred(words, self.word_mean), "themes": themes}


def fit_space(
    blocks: Sequence[BlockCounts], columns: FeatureColumns, dimensions: int, seed: int
) -> DenseSpace:
    """The blocks hold all terms, in order. The SVDs' sample leans to the commonest."""
    starts = offsets_of(np.array([len(block.kinds) for block in blocks]))

    def sampled(power: int) -> list[tuple[BlockCounts, np.ndarray]]:
        ids = np.unique((np.linspace(0, 1, _FITTED_ROWS, endpoint=False) ** power * starts[-1]).astype(int))
        some = np.split(ids[: starts[-1]], np.searchsorted(ids, starts[1:-1]))
        return [(block, own - first) for block, own, first in zip(blocks, some, starts, strict=False)]

    def coarse(name: str) -> Reduction:
        parts = [_shares(*block.features(name, rows)) for block, rows in sample]
        features = sorted_distinct(np.concatenate([hashes for hashes, _ in parts]))
        moved = [
            csr_array(
                (rows.data, features.searchsorted(own)[rows.indices], rows.indptr),
                (rows.shape[0], len(features)),
            )
            for own, rows in parts
        ]
        return Reduction.fit(features, vstack(moved, "csr"), _COARSE_DIMENSIONS, seed, power=1)

    sample = sampled(2)
    surroundings = [
        sum(columns.rows(name, *block.features(name, rows)) for name in SURROUNDINGS)
        for block, rows in sample
    ]
    contexts = Reduction.fit(*used_columns(vstack(surroundings, "csr")), dimensions, seed, power=0.5)
    means = join_rows([take_rows(block.means, rows) for block, rows in sampled(1)])
    word_mean, theme_mean = mean_direction(means.words), mean_direction(means.themes)
    reductions = {name: coarse(name) for name in COARSE_VIEWS}
    return DenseSpace(
        contexts,
        **reductions,
        word_mean=word_mean,
        theme_mean=theme_mean,
        folding=_folding(means, theme_mean),
    )


def _folding(means: TermMeans, theme_mean: np.ndarray) -> np.ndarray:
    known = take_rows(means, np.flatnonzero(means.unknown == 0))
    themes = _with_ones(centred(known.themes, theme_mean))
    penalty = _FOLDING_PENALTY * np.eye(themes.shape[1], dtype=np.float32)
    return np.linalg.solve(themes.T @ themes + penalty, themes.T @ unit_rows(known.words))


def _with_ones(rows: np.ndarray) -> np.ndarray:
    return np.pad(rows, ((0, 0), (0, 1)), constant_values=1)


def _shares(hashes: np.ndarray, counts: csc_array) -> tuple[np.ndarray, csr_array]:
    return hashes, unit_rows(counts.sqrt().tocsr())
