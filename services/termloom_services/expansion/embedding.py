"""Dense vectors for terms."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.expansion.features import Vocabulary
from termloom_services.lookup.matching import Matches
from termloom_services.lookup.ranges import spread
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.sparse import count_pairs, svd
from termloom_services.vectors.store import unit_rows
from termloom_services.vectors.word2vec import train
from termloom_shared.plain import Progress

_FITTED_ROWS = 16_000


def reduced(rows: csr_array, dimensions: int, seed: int, power: float = 0.5) -> np.ndarray:
    """U * S**power for all rows, from the SVD of a sample that leans to the commonest terms."""
    steps = np.linspace(0, 1, _FITTED_ROWS, endpoint=False) ** 2
    sample = rows[np.unique((steps * rows.shape[0]).astype(int))[: rows.shape[0]]]
    columns = np.flatnonzero(np.bincount(sample.indices, minlength=rows.shape[1]) > 1)
    sample = sample[:, columns]
    return rows[:, columns] @ (sample.T @ svd(sample, dimensions, power=power - 2, seed=seed))


def word_means(
    text: Text, vocabulary: Vocabulary, terms: Matches, settings: Word2Vec, min_count: int, progress: Progress
) -> np.ndarray:
    """The mean of each term's word vectors."""
    word = vocabulary.word[text.tokens.form]
    frequent = np.bincount(word, minlength=len(vocabulary.word)) >= min_count
    row = np.where(frequent, np.cumsum(frequent) - 1, -1).astype(np.int32)[word]
    owner, token = spread(terms.start, terms.end)
    words_of_terms = count_pairs(owner, row[token], (len(terms), frequent.sum()))
    row[text.tokens.per_token(text.repeated)] = -1
    vectors = train(row, text.tokens.sentence_starts, int(frequent.sum()), settings, progress=progress)
    means = unit_rows(words_of_terms @ unit_rows(vectors))
    known = means.any(axis=1)
    means[known] -= means.sum(axis=0) / max(1, known.sum())
    return unit_rows(means)
