"""Makes the stored profiles of a block of terms out of its counts."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array, vstack

from termloom_services.arrays.keys import mix
from termloom_services.arrays.ranges import offsets_of, within
from termloom_services.corpus.contexts import PHRASE_BITS
from termloom_services.corpus.terms.index import TermTable
from termloom_services.sets.profiles.blocks import BackgroundTerms, FeaturePostings, ProfileRows, SparseBlock
from termloom_services.sets.profiles.columns import FeatureColumns
from termloom_services.sets.profiles.counting import BlockCounts
from termloom_services.sets.profiles.space import DenseSpace
from termloom_services.sets.profiles.ties import Ties
from termloom_services.sets.profiles.views import SPARSE_VIEWS, WEIGHTS
from termloom_services.vectors.sparse import count_pairs, used_columns
from termloom_services.vectors.store import unit_rows

TIE_VIEWS = ("conjuncts", "abbreviations")  # Their features are terms.

_BACKGROUND_TERMS = 500
_BACKGROUND_NOISE = 10.0
_LONGEST_POSTINGS = 2000


def term_features(terms: TermTable, ids: np.ndarray) -> np.ndarray:
    """In TIE_VIEWS."""
    return terms.key[ids] >> PHRASE_BITS


def sparse_block(
    block: BlockCounts,
    ids: np.ndarray,
    terms: TermTable,
    ties: Ties,
    columns: FeatureColumns,
    space: DenseSpace,
) -> SparseBlock:
    sparse = sum(columns.rows(name, *block.features(name)) for name in SPARSE_VIEWS)
    contexts = space.context_rows(sparse)
    itself = count_pairs(np.arange(len(ids)), ids, (len(ids), len(terms)))
    abbreviations = (ties.long_forms[ids] + ties.long_forms[:, ids].T).sign()
    for name, tied in zip(TIE_VIEWS, (ties.conjuncts[ids], abbreviations), strict=True):
        others, rows = used_columns(unit_rows(itself + tied))
        found = columns.find(name, term_features(terms, others))
        sparse += columns.placed(name, rows[:, np.flatnonzero(found >= 0)], found[found >= 0])
    return SparseBlock(sparse, contexts)


def dense_views(
    block: BlockCounts,
    ids: np.ndarray,
    ties: Ties,
    space: DenseSpace,
    contexts: np.ndarray,
    encoded: np.ndarray,
) -> tuple[np.ndarray, dict[str, list[int]]]:
    """The weighted views side by side, and where each is. `contexts` has a row for every term."""
    dense = space.other_views(block) | {"contexts": contexts[ids]}
    broad, (others, conjuncts) = slice(contexts.shape[1] // 2), used_columns(ties.conjuncts[ids])
    dense["conjunct contexts"] = unit_rows(
        conjuncts @ contexts[others, broad] + 0.3 * dense["contexts"][:, broad]
    )
    dense["encoder"] = encoded
    bounds = offsets_of(np.array([view.shape[1] for view in dense.values()])).tolist()
    views = {name: bounds[number : number + 2] for number, name in enumerate(dense)}
    joined = np.empty((len(ids), bounds[-1]), np.float32)
    for name, own in views.items():
        np.multiply(dense.pop(name), WEIGHTS[name] ** 0.5, out=joined[:, slice(*own)], casting="same_kind")
    return joined, views


def feature_postings(blocks: Sequence[SparseBlock], first_row: int, columns: slice) -> FeaturePostings:
    """The blocks have the commonest terms first."""
    holders = vstack([block.sparse[:, columns] for block in blocks], "csr").tocsc()
    sizes = np.minimum(np.diff(holders.indptr), _LONGEST_POSTINGS)
    # A training's have a key for every column, which spares each round the search for them.
    used = np.flatnonzero(sizes | (first_row == 0)).astype(np.int32)
    kept = within(holders.indptr[used], holders.indptr[used] + sizes[used])
    rows = (holders.indices[kept] + first_row).astype(np.int32)
    return FeaturePostings(
        used + np.int32(columns.start), offsets_of(sizes[used], np.int32), rows, holders.data[kept]
    )


def background_terms(rows: ProfileRows, terms: TermTable, seed: int) -> BackgroundTerms:
    """They are drawn by their keys, so an increment changes few of them."""
    first = terms.keys.searchsorted(mix(seed)[0])
    ids = terms.by_key.take(first + np.arange(min(_BACKGROUND_TERMS, len(terms))), mode="wrap")
    sample = rows.take(ids)
    columns, compact = used_columns(sample.sparse)
    postings: csr_array = compact.T.tocsr()
    products = (compact @ postings).toarray() + sample.dense @ sample.dense.T
    precision = inv(products + _BACKGROUND_NOISE * np.eye(len(products)))
    leverage = 1 / np.diag(precision) - _BACKGROUND_NOISE
    return BackgroundTerms(
        ids, sample, columns, postings, precision.astype(np.float32), leverage.astype(np.float32)
    )
