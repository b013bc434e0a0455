"""The profiles of terms: the sparse and dense features by which the default method compares them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from termloom_services.annotation import Text
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.ranges import thinned
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.vocabulary import Vocabulary
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Part
from termloom_services.sets.profiles.encoded import Projection, encoded_terms_part
from termloom_services.sets.profiles.features import Spans
from termloom_services.sets.profiles.views import (
    SPARSE_VIEWS,
    WEIGHTS,
    count_features,
    inverse_frequency,
    weighted,
)
from termloom_services.vectors.sparse import heaviest
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Json

MOST_OCCURRENCES = 300
_DENSE_DEFAULTS = {"dimensions": 64, "seed": 1}
_WORD2VEC_SETTINGS = ("epochs", "window", "min_count")
_LOOKALIKES = 5


@dataclass(frozen=True)
class WordVectors:
    """word2vec's vectors for the words of a corpus."""

    row: np.ndarray  # int32 a form: its word's row, or -1 if that is too rare.
    vectors: np.ndarray  # Of length 1.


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
    postings: csr_array  # Their sparse part, transposed.
    precision: np.ndarray  # The inverse of their inner products plus noise.
    leverage: np.ndarray  # How far each one's own label moves its score.


@dataclass(frozen=True)
class Profiles(ProfileRows):
    """A profile for each term of the index, with what else a round of expansion looks up."""

    views: dict[str, list[int]]  # Each view's first column and end, in the sparse or the dense part.
    dense_weight: float  # Of the dense views together.
    postings: csr_array  # The sparse part transposed, less the rarer terms of the commonest features.
    features: np.ndarray  # uint64 a column of SPARSE_VIEWS, sorted within its view.
    idf: np.ndarray  # float32 a column of SPARSE_VIEWS.
    traits: np.ndarray  # float32: a column for each of traits.TRAITS.
    prior: np.ndarray  # float32: the traits' weighted sum.
    kinds: np.ndarray  # float32: its share of each kind of named entity.
    conjuncts: csr_array  # The terms that each term is listed with.
    sentences: csr_array  # Unit rows of the sentences that it stands in, unless it is common.
    long_forms: csr_array  # Those that it abbreviates, with shares that sum to 1.
    parts: csr_array  # The terms that it contains.
    wholes: csr_array  # The terms that contain it.
    background: BackgroundTerms
    projection: Projection  # Of the view "encoder", which is the last of the dense part and may be empty.

    def known(self, view: str) -> np.ndarray:
        return self.features[slice(*self.views[view])]

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        """The view "encoder" of any phrases, weighted as in `dense`. The corpus need not hold them."""
        return self.projection.encode(phrases) * np.float32(WEIGHTS["encoder"] ** 0.5)

    def rows_of(self, text: Text, vocabulary: Vocabulary, found: Matches, phrases: list[str]) -> ProfileRows:
        """Profiles for phrases that are not in the index. The closest terms lend them what is learnt."""
        sample = found.take(thinned(np.bincount(found.phrase), MOST_OCCURRENCES))
        spans = Spans(text, vocabulary, sample, pa.array(phrases))
        sparse = csr_array((len(phrases), self.sparse.shape[1]), dtype=np.float32)
        for name, view in SPARSE_VIEWS.items():
            hashes, counts = count_features(view, spans)
            place = positions_in(self.known(name), hashes)
            columns = (place[place >= 0] + self.views[name][0]).astype(np.int32)
            idf = inverse_frequency(np.ones(len(place)), len(self.prior))
            idf[place >= 0] = self.idf[columns]
            part = weighted(counts, idf, place >= 0, view.most)
            part.data *= WEIGHTS[name] ** 0.5
            sparse += csr_array((part.data, columns[part.indices], part.indptr), sparse.shape)
        closest = heaviest(heaviest(sparse.copy(), 40) @ self.postings, _LOOKALIKES)
        dense = unit_rows(closest) @ self.dense / np.float32(_LOOKALIKES**0.5)
        dense[:, slice(*self.views["encoder"])] = self.encode(phrases)
        return ProfileRows(sparse, dense)


def profiles_part(settings: Json) -> Part[Profiles]:
    """Word vectors and encoded terms are parts of their own, so that they are made side by side."""
    given = {name: value for name, value in settings.items() if value is not None}
    dense = {name: given.get(name, default) for name, default in _DENSE_DEFAULTS.items()}
    trained = dense | {name: given[name] for name in _WORD2VEC_SETTINGS if name in given}
    vectors = Part(
        "word vectors", WordVectors, f"{__package__}.embedding:train_word_vectors", (TEXT, WORDS), trained
    )
    needs: list[Part[Any]] = [TEXT, WORDS, TERMS]
    if not given.get("quick"):
        needs += [vectors, encoded_terms_part(given["encoder"])] if given.get("encoder") else [vectors]
    return Part("profiles", Profiles, f"{__package__}.building:profile_terms", tuple(needs), dense, version=6)
