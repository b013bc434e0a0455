"""Builds the terms' profiles."""

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from termloom_services.annotation import Text
from termloom_services.expansion.embedding import reduced, word_means
from termloom_services.expansion.features import Spans, Vocabulary
from termloom_services.expansion.lists import list_mates
from termloom_services.expansion.profiles import MOST_OCCURRENCES, Profiles
from termloom_services.expansion.traits import containment, measure_traits
from termloom_services.expansion.views import (
    COARSE_VIEWS,
    SPARSE_VIEWS,
    coarse,
    count_features,
    rarity,
    weighted,
)
from termloom_services.lookup.matching import Matches
from termloom_services.lookup.ranges import offsets_of, spread, thinned
from termloom_services.lookup.terms import TermIndex
from termloom_services.lookup.words import Words, sequence_keys
from termloom_services.terms.roles import spelled
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Progress, no_progress

_SAMPLED_OCCURRENCES = 5_000_000
_TRAINED_TOKENS = 12_000_000
_BACKGROUND = 400
_LONGEST_POSTINGS = 2000
_COMMON_WORDS = 50
_COARSE_DIMENSIONS = 10
_STEPS = len(SPARSE_VIEWS) + 5


def profile_terms(
    text: Text,
    words: Words,
    terms: TermIndex,
    *,
    dimensions: int = 48,
    epochs: int | None = None,
    window: int = 5,
    min_count: int = 2,
    seed: int = 1,
    quick: bool = False,
    progress: Progress = no_progress,
) -> Profiles:
    """`quick` samples fewer occurrences and trains no word vectors."""
    vocabulary = _vocabulary(text, words)
    spans = Spans(text, vocabulary, _sample(terms, _SAMPLED_OCCURRENCES // (4 if quick else 1)), terms.term)
    sparse, features, rarities = {}, [], []
    for name, view in SPARSE_VIEWS.items():
        progress(len(sparse), _STEPS)
        hashes, counts = count_features(view, spans)
        spread_over = np.diff(counts.indptr)
        rare, shared = rarity(spread_over, len(terms)), spread_over > 1
        sparse[name] = weighted(counts, rare, shared, view.most)
        features.append(hashes[shared])
        rarities.append(rare[shared])

    progress(_STEPS - 5, _STEPS)
    dense = {
        name: reduced(coarse(count_features(view, spans)[1]), _COARSE_DIMENSIONS, seed, power=1)
        for name, view in COARSE_VIEWS.items()
    }
    progress(_STEPS - 4, _STEPS)
    contexts = hstack([sparse["neighbours"], 0.7 * sparse["governors"], 0.7 * sparse["topics"]], "csr")
    dense["contexts"] = unit_rows(reduced(contexts, dimensions, seed))
    progress(_STEPS - 3, _STEPS)
    if not quick:
        epochs = epochs or int(np.clip(_TRAINED_TOKENS // (len(text.tokens.form) + 1), 1, 10))
        settings = Word2Vec(dimensions=dimensions, epochs=epochs, window=window, seed=seed)
        dense["word2vec"] = word_means(
            text, vocabulary, spans.first, settings, min_count, lambda *_: progress(_STEPS - 3, _STEPS)
        )
    progress(_STEPS - 2, _STEPS)
    mates = list_mates(text, terms)
    sparse["mates"] = unit_rows(mates + eye_array(len(terms), dtype=np.float32, format="csr"))
    dense["company"] = unit_rows(mates @ dense["contexts"] + 0.3 * dense["contexts"])

    progress(_STEPS - 1, _STEPS)
    parts = containment(words, terms)
    background = np.random.default_rng(seed).permutation(len(terms))[: min(_BACKGROUND, len(terms) // 4)]
    kernels = [(view[background] @ view[background].T).toarray() for view in sparse.values()]
    kernels += [view[background] @ view[background].T for view in dense.values()]
    matrix = hstack(list(sparse.values()), "csr")
    return Profiles(
        sparse=matrix,
        sparse_views=_bounds(sparse),
        postings=_postings(matrix),
        features=np.concatenate(features),
        rarities=np.concatenate(rarities),
        dense=np.hstack(list(dense.values())),
        dense_views=_bounds(dense),
        traits=measure_traits(text, vocabulary, terms, parts, mates),
        parts=parts,
        wholes=parts.T.tocsr(),
        background=background,
        background_kernels=np.array(kernels),
        vocabulary=vocabulary,
    )


def _vocabulary(text: Text, words: Words) -> Vocabulary:
    forms, form = text.tokens.forms, text.tokens.form
    counts = np.bincount(form, minlength=len(forms))
    token = np.zeros(len(forms), np.int32)
    token[form] = np.arange(len(form), dtype=np.int32)
    keys = sequence_keys(words.stream, words.places_of(token), words.places_of(token + 1))
    keys[spelled(forms, r"^[\d.,]*\d$")] = 1  # All numbers are one word.
    by_count = np.argsort(-counts, kind="stable")
    _, first, group = np.unique(keys[by_count], return_index=True, return_inverse=True)
    word = np.empty(len(forms), np.int32)
    word[by_count] = by_count[first][group]
    letters = spelled(forms, r"\pL")
    topical = letters & ~np.isin(word, np.argsort(-np.bincount(word, counts))[:_COMMON_WORDS])
    shape = 1 + 2 * letters + 4 * spelled(forms, r"^\p{Lu}") + 8 * spelled(forms, r"\pN")
    return Vocabulary(word, topical, shape.astype(np.uint8))


def _sample(terms: TermIndex, budget: int) -> Matches:
    most = MOST_OCCURRENCES
    while np.minimum(terms.count, most).sum() > budget and most > 8:
        most = most * 3 // 4
    return Matches(terms.owner(), terms.start, terms.end).take(thinned(terms.count, most))


def _bounds(views: dict[str, np.ndarray] | dict[str, csr_array]) -> dict[str, list[int]]:
    bounds = offsets_of(np.array([view.shape[1] for view in views.values()])).tolist()
    return {name: bounds[number : number + 2] for number, name in enumerate(views)}


def _postings(matrix: csr_array) -> csr_array:
    full = matrix.T.tocsr()
    sizes = np.minimum(np.diff(full.indptr), _LONGEST_POSTINGS)
    _, kept = spread(full.indptr[:-1], full.indptr[:-1] + sizes)
    return csr_array((full.data[kept], full.indices[kept], offsets_of(sizes).astype(np.int32)), full.shape)
