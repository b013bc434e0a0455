"""Counts what the corpus says about a block of terms."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from termloom_services.annotation import Entity, Text
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.tallies import Tally
from termloom_services.corpus.contexts import PHRASE_BITS
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.sets.profiles.embedding import TermMeans
from termloom_services.sets.profiles.features import Spans
from termloom_services.sets.profiles.views import COARSE_VIEWS, SPARSE_VIEWS, count_features
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.store import unit_rows
from termloom_services.vectors.threads import run_tasks
from termloom_shared.plain import Progress

_FEW_OCCURRENCES = 50
_SENTENCE_BITS = 30
_THREADS = 2  # Each holds a view's counts in memory.


@dataclass(frozen=True)
class BlockCounts:
    """The first two have a row for each feature, view after view, and the others a row a term."""

    holders: Tally  # How many of the terms have it. The keys are sorted within a view.
    counts: csr_array
    views: dict[str, list[int]]
    kinds: np.ndarray  # See Profiles.
    sentences: csr_array
    means: TermMeans

    def holders_in(self, view: str) -> Tally:
        return self.holders.take(slice(*self.views[view]))

    def features(self, view: str, terms: np.ndarray | None = None) -> tuple[np.ndarray, csc_array]:
        """As `count_features` gives them, for all the terms or some."""
        hashes, counts = self.holders_in(view).keys >> PHRASE_BITS, self.counts[slice(*self.views[view])].T
        if terms is None:
            return hashes, counts.copy()
        counts = counts[terms]
        used = np.flatnonzero(np.diff(counts.indptr))
        return hashes[used], counts[:, used]


def count_block(spans: Spans, sentences: csr_array, means: TermMeans, progress: Progress) -> BlockCounts:
    views = SPARSE_VIEWS | COARSE_VIEWS
    made = run_tasks(
        {name: partial(count_features, view, spans) for name, view in views.items()}, progress, _THREADS
    )
    bounds = offsets_of(np.array([len(made[name][0]) for name in views])).tolist()
    keys = np.concatenate([made[name][0] for name in views]) << PHRASE_BITS
    counts = vstack([made.pop(name)[1].T for name in views], "csr")
    return BlockCounts(
        Tally(keys, np.diff(counts.indptr)[:, None]),
        counts,
        {name: bounds[number : number + 2] for number, name in enumerate(views)},
        _kinds(spans),
        sentences,
        means,
    )


def term_sentences(text: Text, sentence_keys: np.ndarray, terms: TermIndex, ids: np.ndarray) -> csr_array:
    """A sentence's column is a hash, since deletions change its number."""
    rare = np.flatnonzero(terms.count[ids] <= _FEW_OCCURRENCES)
    found = terms.occurrences(ids[rare])
    column = sentence_keys[text.tokens.sentence_of(found.start)] >> np.uint64(64 - _SENTENCE_BITS)
    return unit_rows(count_pairs(rare[found.phrase], column, (len(ids), 2**_SENTENCE_BITS)))


def _kinds(spans: Spans) -> np.ndarray:
    """Recognisers miss a name more often than they mistake its kind, so a miss counts little."""
    entities, shape = spans.text.entities, (len(spans.first), len(Entity))
    seen = entities.covered[spans.sentence]
    counts = count_pairs(spans.phrase[seen], entities.kind[spans.end[seen] - 1], shape).toarray()
    missed, named = counts[:, :1], counts[:, 1:]
    return named / (named.sum(axis=1, keepdims=True) + 0.25 * missed + 0.5)
