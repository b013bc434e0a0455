"""Word vectors, and what they say about sentences and terms."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.groups import best_among, numbered, positions_in
from termloom_services.arrays.lazy import between
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.vocabulary import Vocabulary
from termloom_services.sets.profiles.features import Spans
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.store import unit_rows
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Progress, no_progress

TRAINED_TOKENS = 25_000_000  # Of a larger corpus, word2vec reads a sample.
MOST_WORDS = 400_000  # Rarer ones are folded in.

_ONE_PASS_TOKENS = 12_000_000  # Smaller corpora are read several times.
_SAMPLED_RUN = 100  # Sentences.
_RUNS_AT_ONCE = 500
_SENTENCES_FOR_MEAN = 50_000
_OCCURRENCES_AT_ONCE = 100_000


@dataclass(frozen=True)
class WordVectors:
    """word2vec's vectors for the words of a corpus."""

    keys: np.ndarray  # Sorted: see Vocabulary.key.
    vectors: np.ndarray  # Of length 1.
    sentence_mean: np.ndarray

    def rows(self, keys: np.ndarray) -> np.ndarray:
        """-1 for a word that is too rare, or was not read."""
        return positions_in(self.keys, keys)


@dataclass(frozen=True)
class TermMeans:
    """A row a term. There are no columns in a model without word vectors."""

    words: np.ndarray  # The sum of its words' vectors.
    unknown: np.ndarray  # How many of its words have none.
    themes: np.ndarray  # The direction of the sentences that it stands in.


def train_word_vectors(
    text: Text,
    vocabulary: Vocabulary,
    *,
    dimensions: int,
    seed: int,
    epochs: int | None = None,
    window: int = 5,
    min_count: int = 1,
    progress: Progress = no_progress,
) -> WordVectors:
    from termloom_services.vectors.word2vec import train  # It loads numba, which rounds do without.

    if not (vocabulary.count >= min_count).any():
        raise InvalidInput("min_count_too_high", f"No word occurs {min_count:,} times. Lower min_count.")
    word, starts = _sample(text, vocabulary.pooled)
    read = np.zeros(len(vocabulary.count), bool)
    read[word] = True
    read = best_among(vocabulary.count, read & (vocabulary.count >= min_count), MOST_WORDS)
    keys, row = np.unique(vocabulary.key[read], return_inverse=True)
    row_of_word = np.full(len(vocabulary.count), -1, np.int32)
    row_of_word[read] = row
    word = row_of_word[word]
    epochs = epochs or min(math.ceil((_ONE_PASS_TOKENS / (len(word) + 1)) ** 0.5), 10)
    settings = Word2Vec(dimensions=dimensions, epochs=epochs, window=window, seed=seed)
    vectors = unit_rows(train(word, starts, len(keys), settings, progress=progress))

    learned, size = WordVectors(keys, vectors, np.zeros(dimensions, np.float32)), len(text.repeated)
    some = np.arange(0, size, 1 + size // _SENTENCES_FOR_MEAN)
    return WordVectors(keys, vectors, mean_direction(sentence_themes(text, vocabulary, learned, some)))


def _sample(text: Text, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words of evenly spaced runs of sentences, less repeated ones; and where each sentence starts."""
    tokens, size = text.tokens, len(text.repeated)
    runs = -(-size // _SAMPLED_RUN)
    wanted = math.ceil(runs * min(1, TRAINED_TOKENS / max(len(tokens.form), 1)))
    first = np.arange(wanted) * runs // max(wanted, 1) * _SAMPLED_RUN
    words, lengths = [], []
    for some in np.array_split(first, 1 + wanted // _RUNS_AT_ONCE):
        sentences = spread(some, np.minimum(some + _SAMPLED_RUN, size))[1]
        sentences = sentences[~text.repeated[sentences]]
        start, end = tokens.sentence_starts[sentences], tokens.sentence_starts[sentences + 1]
        words.append(word[between(tokens.form, start, end)])
        lengths.append(end - start)
    return np.concatenate(words), offsets_of(np.concatenate(lengths))


def sentence_themes(
    text: Text, vocabulary: Vocabulary, learned: WordVectors, sentences: np.ndarray
) -> np.ndarray:
    """The mean vector of each one's topical words."""
    start, end = text.tokens.sentence_starts[sentences], text.tokens.sentence_starts[sentences + 1]
    forms, form = numbered(between(text.tokens.form, start, end))
    row = np.where(vocabulary.topical[forms], learned.rows(vocabulary.key[forms]), -1)[form]
    arrays = (row >= 0).astype(np.float32), row.clip(0).astype(np.int32), offsets_of(end - start, np.int32)
    return centred(
        csr_array(arrays, (len(start), len(learned.vectors))) @ learned.vectors, learned.sentence_mean
    )


def term_means(spans: Spans, learned: WordVectors | None, themes: np.ndarray) -> TermMeans:
    """`themes` has a row for each sentence of the corpus."""
    size = len(spans.first)
    if learned is None:
        return TermMeans(np.zeros((size, 0), np.float32), np.zeros(size), np.zeros((size, 0), np.float32))
    owner, token = spread(spans.first.start, spans.first.end)
    row = learned.rows(spans.word(token))
    sums = np.zeros((size, themes.shape[1]), np.float32)
    for first in range(0, len(spans.phrase), _OCCURRENCES_AT_ONCE):
        some = slice(first, first + _OCCURRENCES_AT_ONCE)
        phrase = spans.phrase[some] - (least := spans.phrase[first])
        holds = count_pairs(phrase, np.arange(len(phrase)), (phrase[-1] + 1, len(phrase)))
        sums[least : least + phrase[-1] + 1] += holds @ themes[spans.sentence[some]].astype(np.float32)
    words = count_pairs(owner, row, (size, len(learned.vectors))) @ learned.vectors
    return TermMeans(words, np.bincount(owner, row < 0, size), unit_rows(sums))


def mean_direction(vectors: np.ndarray) -> np.ndarray:
    """Of the rows that are not all zeros."""
    return unit_rows(vectors).sum(axis=0) / np.float32(max(1, int(vectors.any(axis=1).sum())))


def centred(vectors: np.ndarray, mean: np.ndarray | None = None) -> np.ndarray:
    """Unit rows, less what they all have in common. Rows of zeros stay so."""
    vectors, mean = unit_rows(vectors), mean_direction(vectors) if mean is None else mean
    np.subtract(vectors, mean, out=vectors, where=vectors.any(axis=1, keepdims=True))
    return unit_rows(vectors)
