"""What the default method knows about each term."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.expansion.features import Spans, Vocabulary
from termloom_services.expansion.views import SPARSE_VIEWS, count_features, rarity, weighted
from termloom_services.lookup.matching import Matches
from termloom_services.lookup.ranges import positions_in, thinned
from termloom_services.lookup.terms import TERMS
from termloom_services.lookup.words import WORDS
from termloom_services.parts import TEXT, Part
from termloom_shared.plain import Json

MOST_OCCURRENCES = 300
_TRAINING_SETTINGS = ("dimensions", "epochs", "window", "min_count", "seed", "quick")


@dataclass(frozen=True)
class Profiles:
    """A row for each term. The columns come in named views, each of about unit length in every row."""

    sparse: csr_array
    sparse_views: dict[str, list[int]]  # [first column, end]
    postings: csr_array  # `sparse` transposed, less the rarer terms of the commonest features.
    features: np.ndarray  # uint64 a column of SPARSE_VIEWS, sorted within its view.
    rarities: np.ndarray  # float32 a column of SPARSE_VIEWS.
    dense: np.ndarray  # float32
    dense_views: dict[str, list[int]]
    traits: np.ndarray  # float32: see traits.TRAITS.
    parts: csr_array  # The terms that each term contains.
    wholes: csr_array  # The terms that contain it.
    background: np.ndarray  # A sample of terms, taken as weak negatives.
    background_kernels: np.ndarray  # For each view, sparse ones first: the sample's inner products.
    vocabulary: Vocabulary

    def meanings(self) -> np.ndarray:
        """A dense unit vector for each term, for maps and clusters."""
        return self.dense[:, slice(*self.dense_views["contexts"])]

    def known(self, view: str) -> np.ndarray:
        return self.features[slice(*self.sparse_views[view])]

    def rows_of(self, text: Text, found: Matches, phrases: list[str]) -> csr_array:
        """Sparse rows for phrases that are not in the index."""
        sample = found.take(thinned(np.bincount(found.phrase, minlength=len(phrases)), MOST_OCCURRENCES))
        spans = Spans(text, self.vocabulary, sample, pa.array(phrases))
        rows = csr_array((len(phrases), self.sparse.shape[1]), dtype=np.float32)
        for name, view in SPARSE_VIEWS.items():
            hashes, counts = count_features(view, spans)
            place = positions_in(self.known(name), hashes)
            columns = place[place >= 0] + self.sparse_views[name][0]
            rarities = rarity(np.ones(len(place)), self.sparse.shape[0])
            rarities[place >= 0] = self.rarities[columns]
            part = weighted(counts, rarities, place >= 0, view.most)
            rows += csr_array((part.data, columns[part.indices].astype(np.int32), part.indptr), rows.shape)
        return rows


def profiles_part(settings: Json) -> Part[Profiles]:
    chosen = {name: settings[name] for name in _TRAINING_SETTINGS if settings.get(name) is not None}
    builder = "termloom_services.expansion.profiling:profile_terms"
    return Part("profiles", Profiles, builder, (TEXT, WORDS, TERMS), chosen)
