"""The stored pieces that the profiles consist of.

A block has the profiles of some terms. An increment adds blocks for the terms that are new or have changed.
The blocks' rows are numbered through, and `ProfileHead.row` says which one is each term's.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from termloom_services.arrays.postings import Postings
from termloom_services.pieces import Piece
from termloom_services.sets.profiles.columns import FeatureColumns
from termloom_services.sets.profiles.embedding import WordVectors
from termloom_services.sets.profiles.encoded import Projection
from termloom_services.sets.profiles.ties import Ties


@dataclass(frozen=True)
class ProfileRows:
    """The profiles of some terms. Their inner product is the weighted sum of their views' cosines."""

    sparse: csr_array
    dense: np.ndarray

    def take(self, ids: np.ndarray) -> "ProfileRows":
        return ProfileRows(self.sparse[ids], self.dense[ids])

    def __add__(self, other: "ProfileRows") -> "ProfileRows":
        return ProfileRows(vstack([self.sparse, other.sparse], "csr"), np.vstack([self.dense, other.dense]))


@dataclass(frozen=True)
class BackgroundTerms:
    """Random terms, most of which are in no given set."""

    ids: np.ndarray
    rows: ProfileRows
    columns: np.ndarray  # The sparse features that they have,
    postings: csr_array  # and a row for each of those.
    precision: np.ndarray  # The inverse of their inner products plus noise.
    leverage: np.ndarray  # How far each one's own label moves its score.


@dataclass(frozen=True)
class SparseBlock:
    """`contexts` is that dense view, unweighted, which the rows of the terms' conjuncts draw on."""

    sparse: csr_array
    contexts: np.ndarray


@dataclass(frozen=True)
class DenseBlock:
    """See `Profiles`."""

    dense: np.ndarray
    sketch: np.ndarray  # See `sketches`. It has no columns in a small corpus.
    views: dict[str, list[int]]
    traits: np.ndarray
    kinds: np.ndarray
    sentences: csr_array


@dataclass(frozen=True)
class FeaturePostings(Postings):
    """For a column of the sparse profiles, the rows that have it, less the rarer terms if it is common."""

    row: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True)
class ProfileHead:
    """The arrays have a value a term."""

    row: np.ndarray
    profiled: np.ndarray  # Its count when its row was made.
    prior: np.ndarray
    background: BackgroundTerms


WORD_VECTORS = Piece("word vectors", WordVectors)
PROJECTION = Piece("encoder axes", Projection)
TIES = Piece("ties", Ties)
FEATURE_COLUMNS = Piece("feature columns", FeatureColumns)
SPARSE_BLOCKS = Piece("sparse profiles", SparseBlock)
DENSE_BLOCKS = Piece("dense profiles", DenseBlock)
FEATURE_POSTINGS = Piece("feature postings", FeaturePostings)
PROFILE_HEAD = Piece("profile head", ProfileHead)
