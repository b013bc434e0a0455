"""The profiles of terms: the sparse and dense features by which the default method compares them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from termloom_services.annotation import Text
from termloom_services.arrays.groups import shared_positions
from termloom_services.arrays.lazy import splice
from termloom_services.arrays.ranges import offsets_of, thinned
from termloom_services.arrays.stacked import stacked, stacked_dense
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.vocabulary import Vocabulary
from termloom_services.parts import Part
from termloom_services.pieces import Pieces
from termloom_services.sets.profiles import blocks
from termloom_services.sets.profiles.blocks import BackgroundTerms, DenseBlock, FeaturePostings, ProfileRows
from termloom_services.sets.profiles.columns import FeatureColumns
from termloom_services.sets.profiles.embedding import WordVectors
from termloom_services.sets.profiles.encoded import Projection
from termloom_services.sets.profiles.features import Spans
from termloom_services.sets.profiles.ties import Ties
from termloom_services.sets.profiles.views import SPARSE_VIEWS, WEIGHTS, count_features
from termloom_services.vectors.sparse import heaviest, used_columns
from termloom_services.vectors.store import unit_rows
from termloom_services.vectors.threads import run_steps
from termloom_shared.plain import no_progress

MOST_OCCURRENCES = 300
_LOOKALIKES = 5


class RowSearch:
    """Scores all the blocks' rows, whichever terms they belong to."""

    def __init__(self, dense: Sequence[DenseBlock], postings: Sequence[FeaturePostings]) -> None:
        self._blocks, self.dense = dense, splice([block.dense for block in dense])
        self._starts = offsets_of(np.array([len(block.dense) for block in dense]))
        self._postings = [
            (one.keys, csr_array((one.weight, one.row, one.offsets), (len(one.keys), len(self.dense))))
            for one in postings
        ]

    def sizes(self, columns: np.ndarray) -> np.ndarray:
        """How many rows `holders` gives for each."""
        sizes = np.zeros(len(columns), np.int64)
        for keys, rows in self._postings:
            asked, at = shared_positions(columns, keys)
            sizes[asked] += rows.indptr[at + 1] - rows.indptr[at]
        return sizes

    def holders(self, columns: np.ndarray) -> tuple[np.ndarray, csr_array]:
        """The transpose of sorted columns of the sparse profiles, less the rarer terms of common features.

        A column may be spread over several rows, so each comes with its position in `columns`.
        """
        found = [(*shared_positions(columns, keys), rows) for keys, rows in self._postings]
        return np.concatenate([asked for asked, _, _ in found]), vstack([rows[at] for _, at, rows in found])

    def dense_scores(self, weights: np.ndarray) -> np.ndarray:
        """On several cores, since one cannot read memory fast enough."""
        scores = np.empty(len(self.dense), np.float32)

        def scan(number: int) -> None:
            block, out = self._blocks[number], scores[self._starts[number] : self._starts[number + 1]]
            if block.sketch.shape[1]:
                from termloom_services.sets.profiles.sketches import sketch_scores  # It loads numba.

                sketch_scores(block.sketch, weights, out)
            else:
                out[:] = block.dense @ weights

        if len(self._blocks) == 1:
            scan(0)
        else:
            run_steps(scan, len(self._blocks), no_progress)
        return scores


@dataclass(frozen=True)
class Profiles(Ties, ProfileRows):
    """A profile for each term of the index, with what else a round of expansion looks up."""

    views: dict[str, list[int]]  # Each view's first column and end, in the sparse or the dense part.
    dense_weight: float  # Of the dense views together.
    columns: FeatureColumns
    search: RowSearch
    row: np.ndarray | None  # Each term's in `search`, unless that is its id.
    traits: np.ndarray  # float32: a column for each of traits.TRAITS.
    prior: np.ndarray  # float32: the traits' weighted sum.
    kinds: np.ndarray  # float32: its share of each kind of named entity.
    sentences: csr_array  # Unit rows of the sentences that it stands in, unless it is common.
    background: BackgroundTerms
    projection: Projection  # Of the view "encoder", which is the last of the dense part and may be empty.

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        """The view "encoder" of any phrases, weighted as in `dense`. The corpus need not hold them."""
        return self.projection.encode(phrases) * np.float32(WEIGHTS["encoder"] ** 0.5)

    def rows_of(self, text: Text, vocabulary: Vocabulary, found: Matches, phrases: list[str]) -> ProfileRows:
        """Profiles for phrases that are not in the index. The closest terms lend them what is learnt."""
        sample = found.take(thinned(np.bincount(found.phrase), MOST_OCCURRENCES))
        spans = Spans(text, vocabulary, sample, pa.array(phrases))
        sparse: csr_array = sum(
            self.columns.rows(name, *count_features(view, spans)) for name, view in SPARSE_VIEWS.items()
        )
        columns, telling = used_columns(heaviest(sparse.copy(), 40))
        column, holders = self.search.holders(columns)
        rows, closest = used_columns(heaviest(telling[:, column] @ holders, _LOOKALIKES))
        dense = unit_rows(closest) @ self.search.dense[rows] / np.float32(_LOOKALIKES**0.5)
        dense[:, slice(*self.views["encoder"])] = self.encode(phrases)
        return ProfileRows(sparse, dense)


def profiles_of(pieces: Pieces) -> Profiles:
    head, dense, columns = (
        pieces.one(blocks.PROFILE_HEAD),
        pieces.all(blocks.DENSE_BLOCKS),
        pieces.one(blocks.FEATURE_COLUMNS),
    )
    in_order = len(head.row) == sum(len(one.dense) for one in dense) and (np.diff(head.row) == 1).all()
    row, views = None if in_order else head.row, dense[0].views
    return Profiles(
        **vars(pieces.one(blocks.TIES)),
        **{
            name: stacked_dense([getattr(one, name) for one in dense], row)
            for name in ("dense", "traits", "kinds")
        },
        sparse=stacked([one.sparse for one in pieces.all(blocks.SPARSE_BLOCKS)], row),
        sentences=stacked([one.sentences for one in dense], row),
        views=columns.views | views,
        dense_weight=sum(WEIGHTS[name] for name, (first, end) in views.items() if end > first),
        columns=columns,
        search=RowSearch(dense, pieces.all(blocks.FEATURE_POSTINGS)),
        row=row,
        prior=head.prior,
        background=head.background,
        projection=pieces.maybe(blocks.PROJECTION) or Projection(),
    )


def word_vectors_of(pieces: Pieces) -> WordVectors:
    return pieces.one(blocks.WORD_VECTORS)


PROFILES = Part("profiles", Profiles, view=f"{__name__}:profiles_of")
TRAINED_WORDS = Part("word vectors", WordVectors, view=f"{__name__}:word_vectors_of")
