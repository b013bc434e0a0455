"""Builds the terms' profiles."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array, eye_array, hstack

from termloom_services.annotation import Entity, Text
from termloom_services.arrays.ranges import offsets_of
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.sets.profiles.embedding import reduced, themes, word_means
from termloom_services.sets.profiles.encoded import EncodedTerms, Projection
from termloom_services.sets.profiles.features import Spans
from termloom_services.sets.profiles.lists import find_conjuncts, long_forms
from termloom_services.sets.profiles.store import (
    MOST_OCCURRENCES,
    BackgroundTerms,
    ProfileRows,
    Profiles,
    WordVectors,
)
from termloom_services.sets.profiles.traits import TRAITS, containment, measure_traits
from termloom_services.sets.profiles.views import (
    COARSE_VIEWS,
    SPARSE_VIEWS,
    WEIGHTS,
    View,
    count_features,
    inverse_frequency,
    weighted,
)
from termloom_services.vectors.sparse import count_pairs, heaviest
from termloom_services.vectors.store import unit_rows
from termloom_services.vectors.threads import run_tasks
from termloom_shared.plain import Progress, no_progress

_SAMPLED_OCCURRENCES = 4_000_000
_BACKGROUND_TERMS = 500
_BACKGROUND_NOISE = 10.0
_LONGEST_POSTINGS = 2000
_MOST_CONJUNCTS = 64
_FEW_OCCURRENCES = 50
_COARSE_DIMENSIONS = 10
_SURROUNDINGS = ("neighbours", "governors", "topics")
_THREADS = 2  # Each holds a view's counts in memory.


def profile_terms(
    text: Text,
    words: Words,
    terms: TermIndex,
    learned: WordVectors | None = None,
    encoded: EncodedTerms | None = None,
    *,
    dimensions: int,
    seed: int,
    progress: Progress = no_progress,
) -> Profiles:
    """Without word vectors the profiles are quick ones, from fewer occurrences."""
    made = run_tasks(_measurements(text, words, terms, learned, seed), progress, _THREADS)
    parts, conjuncts, spelled_out, traits = made.pop("ties")
    features, idf = (np.concatenate([made[name][at] for name in SPARSE_VIEWS]) for at in (1, 2))
    sparse = {name: made.pop(name)[0] for name in SPARSE_VIEWS}
    dense = made.pop("coarse") | made.pop("learned")

    itself = eye_array(len(terms), dtype=np.float32, format="csr")
    sparse["conjuncts"] = unit_rows(itself + conjuncts)
    sparse["abbreviations"] = unit_rows(itself + (spelled_out + spelled_out.T).sign())
    for name in sparse:
        sparse[name].data *= WEIGHTS[name] ** 0.5
    dense["contexts"] = unit_rows(reduced([sparse[name] for name in _SURROUNDINGS], dimensions, seed))
    broad = dense["contexts"][:, : dimensions // 2]
    dense["conjunct contexts"] = unit_rows(conjuncts @ broad + 0.3 * broad)
    dense["encoder"] = encoded.vectors if encoded else np.zeros((len(terms), 0), np.float32)

    views = _bounds(sparse) | _bounds(dense)
    dense_weight = sum(WEIGHTS[name] for name, view in dense.items() if view.shape[1])
    del broad  # Each view is freed once it is joined.
    rows = ProfileRows(hstack([sparse.pop(name) for name in list(sparse)], "csr"), _joined(dense))
    return Profiles(
        sparse=rows.sparse,
        dense=rows.dense,
        views=views,
        dense_weight=dense_weight,
        postings=_postings(rows.sparse),
        features=features,
        idf=idf,
        traits=traits,
        prior=traits @ np.array(list(TRAITS.values()), np.float32),
        kinds=made["kinds"],
        conjuncts=conjuncts,
        sentences=made["sentences"],
        long_forms=spelled_out,
        parts=parts,
        wholes=parts.T.tocsr(),
        background=_background(rows, seed),
        projection=encoded.projection if encoded else Projection(),
    )


def _measurements(
    text: Text,
    words: Words,
    terms: TermIndex,
    learned: WordVectors | None,
    seed: int,
) -> dict[str, Callable[[], Any]]:
    """What can be worked out side by side, those that need most memory first."""
    spans = Spans(
        text, words.vocabulary, _sample(terms, _SAMPLED_OCCURRENCES // (1 if learned else 4)), terms.term
    )
    return {
        "ties": lambda: _ties(text, words, terms),
        "learned": lambda: _learned_views(spans, learned) if learned else {},
        **{name: partial(_sparse_view, view, spans) for name, view in SPARSE_VIEWS.items()},
        "coarse": lambda: {name: _coarse_view(view, spans, seed) for name, view in COARSE_VIEWS.items()},
        "kinds": lambda: _kinds(spans),
        "sentences": lambda: _sentences(text, terms),
    }


def _sparse_view(view: View, spans: Spans) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Its rows, and each column's feature and IDF."""
    hashes, counts = count_features(view, spans)
    holders = np.diff(counts.indptr)
    rare, shared = inverse_frequency(holders, counts.shape[0]), holders > 1
    return weighted(counts, rare, shared, view.most), hashes[shared], rare[shared]


def _coarse_view(view: View, spans: Spans, seed: int) -> np.ndarray:
    shares = unit_rows(count_features(view, spans)[1].sqrt().tocsr())
    return reduced([shares], _COARSE_DIMENSIONS, seed, power=1)


def _learned_views(spans: Spans, learned: WordVectors) -> dict[str, np.ndarray]:
    row, vectors = learned.row[spans.text.tokens.form], learned.vectors
    return {"word2vec": word_means(spans.first, row, vectors), "themes": themes(spans, row, vectors)}


def _ties(text: Text, words: Words, terms: TermIndex) -> tuple[csr_array, csr_array, csr_array, np.ndarray]:
    """Each term's parts, conjuncts, long forms and traits."""
    parts, conjuncts = containment(words, terms), heaviest(find_conjuncts(text, terms), _MOST_CONJUNCTS)
    return (
        parts,
        conjuncts,
        long_forms(text, words, terms),
        measure_traits(text, words, terms, parts, conjuncts),
    )


def _sample(terms: TermIndex, budget: int) -> Matches:
    most = MOST_OCCURRENCES
    while np.minimum(terms.count, most).sum() > budget and most > 8:
        most = most * 7 // 8
    return terms.occurrences(np.arange(len(terms)), most)


def _kinds(spans: Spans) -> np.ndarray:
    """Recognisers miss a name more often than they mistake its kind, so a miss counts little."""
    entities, shape = spans.text.entities, (len(spans.first), len(Entity))
    seen = entities.covered[spans.sentence]
    counts = count_pairs(spans.phrase[seen], entities.kind[spans.end[seen] - 1], shape).toarray()
    missed, named = counts[:, :1], counts[:, 1:]
    return named / (named.sum(axis=1, keepdims=True) + 0.25 * missed + 0.5)


def _sentences(text: Text, terms: TermIndex) -> csr_array:
    found = terms.occurrences(np.flatnonzero(terms.count <= _FEW_OCCURRENCES))
    first = np.count_nonzero(terms.count > _FEW_OCCURRENCES)
    shape = len(terms), len(text.repeated)
    return unit_rows(count_pairs(first + found.phrase, text.tokens.sentence_of(found.start), shape))


def _bounds(views: dict[str, np.ndarray] | dict[str, csr_array]) -> dict[str, list[int]]:
    bounds = offsets_of(np.array([view.shape[1] for view in views.values()])).tolist()
    return {name: bounds[number : number + 2] for number, name in enumerate(views)}


def _joined(dense: dict[str, np.ndarray]) -> np.ndarray:
    """The weighted views side by side. It empties `dense`."""
    joined = np.empty((len(dense["contexts"]), sum(view.shape[1] for view in dense.values())), np.float32)
    for name, bounds in _bounds(dense).items():
        np.multiply(dense.pop(name), WEIGHTS[name] ** 0.5, out=joined[:, slice(*bounds)])
    return joined


def _postings(sparse: csr_array) -> csr_array:
    postings = sparse.T.tocsr()
    for feature in np.flatnonzero(np.diff(postings.indptr) > _LONGEST_POSTINGS):
        postings.data[postings.indptr[feature] + _LONGEST_POSTINGS : postings.indptr[feature + 1]] = 0
    postings.eliminate_zeros()
    return postings


def _background(rows: ProfileRows, seed: int) -> BackgroundTerms:
    ids = np.random.default_rng(seed).permutation(len(rows.dense))[:_BACKGROUND_TERMS]
    sample = rows.take(ids)
    postings = sample.sparse.T.tocsr()
    products = (sample.sparse @ postings).toarray() + sample.dense @ sample.dense.T
    precision = inv(products + _BACKGROUND_NOISE * np.eye(len(products)))
    leverage = 1 / np.diag(precision) - _BACKGROUND_NOISE
    return BackgroundTerms(ids, sample, postings, precision.astype(np.float32), leverage.astype(np.float32))
