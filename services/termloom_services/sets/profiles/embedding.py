"""Dense vectors for terms."""

import math

import numpy as np
from scipy.sparse import csr_array, hstack

from termloom_services.annotation import Text
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.words import Words
from termloom_services.sets.profiles.features import Spans
from termloom_services.sets.profiles.store import WordVectors
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.sparse import count_pairs, svd
from termloom_services.vectors.store import unit_rows
from termloom_services.vectors.word2vec import train
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Progress, no_progress

_FITTED_ROWS = 16_000
_ONE_PASS_TOKENS = 12_000_000  # Smaller corpora are read several times.


def reduced(blocks: list[csr_array], dimensions: int, seed: int, power: float = 0.5) -> np.ndarray:
    """U * S**power of the blocks side by side, from the SVD of a sample that leans to the commonest terms."""
    size = blocks[0].shape[0]
    chosen = np.unique((np.linspace(0, 1, _FITTED_ROWS, endpoint=False) ** 2 * size).astype(int))[:size]
    samples = [block[chosen] for block in blocks]
    columns = [np.flatnonzero(np.bincount(sample.indices) > 1) for sample in samples]
    samples = [sample[:, kept] for sample, kept in zip(samples, columns, strict=True)]
    factors = svd(hstack(samples, "csr"), dimensions, power=power - 2, seed=seed)
    result = np.zeros((size, dimensions), np.float32)
    for block, kept, sample in zip(blocks, columns, samples, strict=True):
        result += block[:, kept] @ (sample.T @ factors)
    return result


def train_word_vectors(
    text: Text,
    words: Words,
    *,
    dimensions: int,
    seed: int,
    epochs: int | None = None,
    window: int = 5,
    min_count: int = 1,
    progress: Progress = no_progress,
) -> WordVectors:
    vocabulary = words.vocabulary
    epochs = epochs or min(math.ceil((_ONE_PASS_TOKENS / (len(text.tokens.form) + 1)) ** 0.5), 10)
    settings = Word2Vec(dimensions=dimensions, epochs=epochs, window=window, seed=seed)
    frequent = vocabulary.count >= min_count
    if not frequent.any():
        raise InvalidInput("min_count_too_high", f"No word occurs {min_count:,} times. Lower min_count.")
    row = np.where(frequent, np.cumsum(frequent) - 1, -1).astype(np.int32)[vocabulary.pooled]
    trained = np.where(text.tokens.per_token(text.repeated), np.int32(-1), row[text.tokens.form])
    vectors = train(trained, text.tokens.sentence_starts, int(frequent.sum()), settings, progress=progress)
    return WordVectors(row, unit_rows(vectors))


def word_means(terms: Matches, row: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The mean of each term's word vectors."""
    owner, token = spread(terms.start, terms.end)
    return centred(count_pairs(owner, row[token], (len(terms), len(vectors))) @ vectors)


def themes(spans: Spans, row: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The mean vector of the sentences that each term stands in."""
    tokens = spans.text.tokens
    topical = (spans.vocabulary.topical[tokens.form] & (row >= 0)).astype(np.float32)
    shape = len(tokens.opens_block), len(vectors)
    sentences = centred(
        csr_array((topical, row.clip(0), tokens.sentence_starts.astype(np.int32)), shape) @ vectors
    )
    return centred(count_pairs(spans.phrase, spans.sentence, (len(spans.first), len(sentences))) @ sentences)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Unit rows, less what they all have in common. Rows of zeros stay so."""
    vectors = unit_rows(vectors)
    known = vectors.any(axis=1, keepdims=True)
    np.subtract(vectors, vectors.sum(axis=0) / max(1, int(known.sum())), out=vectors, where=known)
    return unit_rows(vectors)
