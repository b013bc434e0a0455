"""The steps that make the profiles, a block of terms or a partition of the features at a time."""

from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import sorted_distinct
from termloom_services.arrays.lazy import splice
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.stacked import stacked, stacked_dense
from termloom_services.arrays.tallies import Partition, Tally
from termloom_services.building.drafts import Made, Work
from termloom_services.building.profiling import PROFILE_PLAN
from termloom_services.building.texts import SENTENCES
from termloom_services.building.vectors import ENCODED, THEMES, dense_settings
from termloom_services.corpus.contexts import PHRASE_BITS
from termloom_services.corpus.segments import TERM_TABLE
from termloom_services.pieces import Life, Piece
from termloom_services.sets.profiles import building
from termloom_services.sets.profiles.blocks import (
    DENSE_BLOCKS,
    FEATURE_COLUMNS,
    FEATURE_POSTINGS,
    PROFILE_HEAD,
    PROJECTION,
    SPARSE_BLOCKS,
    TIES,
    WORD_VECTORS,
    DenseBlock,
    ProfileHead,
    ProfileRows,
)
from termloom_services.sets.profiles.columns import FeatureColumns, SharedFeatures
from termloom_services.sets.profiles.counting import BlockCounts, count_block, term_sentences
from termloom_services.sets.profiles.embedding import term_means
from termloom_services.sets.profiles.encoded import Projection
from termloom_services.sets.profiles.features import Spans
from termloom_services.sets.profiles.space import DenseSpace, fit_space
from termloom_services.sets.profiles.traits import TRAITS, measure_traits
from termloom_services.sets.profiles.views import SPARSE_VIEWS

_SKETCHED_FROM = 100_000  # Terms.


@dataclass(frozen=True)
class SharedFeatureCounts:
    """For each of SPARSE_VIEWS, a partition of the features that several terms have."""

    neighbours: Tally
    governors: Tally
    topics: Tally
    words: Tally
    letters: Tally


SPACE = Piece("dense space", DenseSpace, life=Life.INCREMENTS)
_COUNTS = Piece("feature counts", BlockCounts, life=Life.BUILD)
_SHARED = Piece("shared features", SharedFeatureCounts, life=Life.BUILD)


def count(work: Work, block: Partition) -> Made:
    plan, terms, learned = work.now.one(PROFILE_PLAN), work.terms, work.now.maybe(WORD_VECTORS)
    ids = plan.block(block.number)
    spans = Spans(
        work.text, work.words.vocabulary, terms.occurrences(ids, plan.most_occurrences), terms.term.take(ids)
    )
    sentences = term_sentences(work.text, splice([one.keys for one in work.now.all(SENTENCES)]), terms, ids)
    themes = splice([one.rows for one in work.now.all(THEMES)]) if learned else np.zeros(0)
    return {_COUNTS: count_block(spans, sentences, term_means(spans, learned, themes), work.progress)}


def sum_features(work: Work, partition: Partition) -> Made:
    blocks = work.now.all(_COUNTS)
    sums = {name: Tally.sum([block.holders_in(name) for block in blocks], partition) for name in SPARSE_VIEWS}
    return {
        _SHARED: SharedFeatureCounts(
            **{name: one.take(np.flatnonzero(one.counts > 1)) for name, one in sums.items()}
        )
    }


def assign_columns(work: Work, _: Partition) -> Made:
    if known := work.before.maybe(FEATURE_COLUMNS):
        return {FEATURE_COLUMNS: known.extended(_shared_features(work))}
    terms, may_grow = len(work.now.one(TERM_TABLE)), work.now.catalog.history["grows"]
    columns = FeatureColumns.of(_shared_features(work), terms, may_grow=may_grow)
    return {
        FEATURE_COLUMNS: columns,
        SPACE: fit_space(work.now.all(_COUNTS), columns, **dense_settings(work.settings)),
    }


def weigh(work: Work, block: Partition) -> Made:
    counts, ids = work.now.one(_COUNTS, block.number), work.now.one(PROFILE_PLAN).block(block.number)
    inputs = work.now.one(TERM_TABLE), work.now.one(TIES), work.now.one(FEATURE_COLUMNS), work.now.one(SPACE)
    return {SPARSE_BLOCKS: building.sparse_block(counts, ids, *inputs)}


def embed(work: Work, block: Partition) -> Made:
    plan, counts, ties = work.now.one(PROFILE_PLAN), work.now.one(_COUNTS, block.number), work.now.one(TIES)
    ids = plan.block(block.number)
    contexts = stacked_dense([one.contexts for one in work.now.all(SPARSE_BLOCKS)], plan.row)
    dense, views = building.dense_views(counts, ids, ties, work.now.one(SPACE), contexts, _encoded(work, ids))
    sketched = np.zeros((len(ids), 0), np.int8)
    if len(plan.row) >= _SKETCHED_FROM:
        from termloom_services.sets.profiles.sketches import sketch  # It loads numba.

        sketched = sketch(dense)
    traits = measure_traits(work.text, work.words, work.terms, ties, ids)
    return {DENSE_BLOCKS: DenseBlock(dense, sketched, views, traits, counts.kinds, counts.sentences)}


def invert(work: Work, partition: Partition) -> Made:
    """The partitions are ranges of columns that about as many terms have."""
    plan, columns = work.now.one(PROFILE_PLAN), work.now.one(FEATURE_COLUMNS)
    holders = offsets_of(
        np.where(columns.idf > 0, columns.terms / np.expm1(columns.idf.clip(1e-3)), 0), np.float64
    )
    first, end = np.searchsorted(
        holders, holders[-1] * (partition.number + np.arange(2)) / partition.of
    ).tolist()
    own = slice(first, len(columns.idf) if partition.number == partition.of - 1 else end)
    blocks = work.now.all(SPARSE_BLOCKS)[1 - len(plan.bounds) :]
    return {FEATURE_POSTINGS: building.feature_postings(blocks, plan.first_row, own)}


def finish(work: Work, _: Partition) -> Made:
    plan, dense, known = (
        work.now.one(PROFILE_PLAN),
        work.now.all(DENSE_BLOCKS),
        work.before.maybe(PROFILE_HEAD),
    )
    prior = (
        np.append(known.prior, np.float32(0))[plan.earlier] if known else np.zeros(len(plan.row), np.float32)
    )
    for number, block in enumerate(dense[len(dense) + 1 - len(plan.bounds) :]):
        prior[plan.block(number)] = block.traits @ np.array(list(TRAITS.values()), np.float32)
    rows = ProfileRows(
        stacked([one.sparse for one in work.now.all(SPARSE_BLOCKS)], plan.row),
        stacked_dense([one.dense for one in dense], plan.row),
    )
    background = building.background_terms(
        rows, work.now.one(TERM_TABLE), dense_settings(work.settings)["seed"]
    )
    return {PROFILE_HEAD: ProfileHead(plan.row, plan.profiled, prior, background)}


def _shared_features(work: Work) -> SharedFeatures:
    shared, partitions = {}, work.now.all(_SHARED)
    for name in SPARSE_VIEWS:
        tally = Tally.joined([getattr(one, name) for one in partitions])
        shared[name] = tally.keys >> PHRASE_BITS, tally.counts[:, 0]
    own = sorted_distinct(building.term_features(work.now.one(TERM_TABLE), work.now.one(PROFILE_PLAN).ids))
    return shared | dict.fromkeys(building.TIE_VIEWS, (own, np.ones(len(own), np.int32)))


def _encoded(work: Work, ids: np.ndarray) -> np.ndarray:
    projection, done = work.now.maybe(PROJECTION) or Projection(), work.now.maybe(ENCODED)
    common = done.vectors[ids[ids < len(done.vectors)]] if done else projection.encode([])
    others = work.now.one(TERM_TABLE).term.take(ids[len(common) :]).to_pylist()
    return np.vstack([common, projection.encode(others, work.progress)])
