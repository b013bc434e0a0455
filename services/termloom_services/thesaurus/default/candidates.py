"""The pairs of words that are worth a closer look, and how alike their use is."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import pair_keys, positions_in, ranks
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.sparse_neighbours import likely_nearest, pair_dots
from termloom_services.vectors.store import row_products
from termloom_shared.plain import Progress

_SEARCHED, _KEPT, _BY_VECTORS, _NEIGHBOURHOOD = 40, 20, 10, 5
_TOPIC_SHARE = 0.04
_PAIRS_AT_ONCE = 4096


@dataclass(frozen=True)
class WordPairs:
    """Candidate pairs of a headword and a related word, ordered by row and then target."""

    row: np.ndarray
    target: np.ndarray
    # Similarity over that of both words' nearest neighbours: about 1 for those, however common the words.
    closeness: np.ndarray
    topical: np.ndarray
    encoded: np.ndarray | None  # The encoder's cosine, less that of the nearest neighbours.

    def at(self, matrix: csr_array) -> np.ndarray:
        return values_at(matrix, self.row, self.target)

    def find(self, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Each pair's place, or -1."""
        return positions_in(pair_keys(self.row, self.target), pair_keys(rows, targets))


def word_groups(pos: np.ndarray) -> np.ndarray:
    """Only words of one group are compared. Most untagged words are nouns."""
    return np.where(pos == Pos.UNKNOWN, Pos.NOUN, pos)


def find_pairs(
    contexts: csr_array,
    topics: np.ndarray,
    encoded: np.ndarray | None,
    group: np.ndarray,
    listed: np.ndarray,
    known: csr_array,
    progress: Progress,
) -> WordPairs:
    """`known` holds the pairs that are kept however unlike their contexts. All targets are `listed`."""
    size = len(group)
    by_contexts, by_vectors = [np.zeros(0, np.int64)], [pair_keys(*known.nonzero())]
    # A neighbourhood is measured among all words, so that a word list changes no score.
    for allowed in [np.ones(size, bool)] + [listed] * (not listed.all()):
        for members in (np.flatnonzero(group == one) for one in np.unique(group)):
            if len(candidates := members[allowed[members]]):
                found = likely_nearest(contexts, members, candidates, _SEARCHED, progress=progress)
                by_contexts.append(pair_keys(members[:, None], found)[found >= 0])
                for vectors in [topics] if encoded is None else [topics, encoded]:
                    found, _ = nearest(vectors[members], vectors[candidates], _BY_VECTORS, progress=progress)
                    by_vectors.append(pair_keys(members[:, None], candidates[found])[found >= 0])
    proposed = np.concatenate(by_vectors)
    keys = np.sort(np.concatenate([*by_contexts, proposed]))
    keys = keys[(np.diff(keys, prepend=-1) > 0) & (keys >> 32 != keys & 0xFFFFFFFF)]
    row, target = (keys >> 32).astype(np.int32), keys.astype(np.int32)

    topical = row_dots(topics, row, target)
    similarity = np.maximum(
        pair_dots(contexts, row, target, progress=progress) + _TOPIC_SHARE * topical, 1e-3
    )
    radius = _neighbourhoods(row, similarity, size)
    closeness = similarity / np.sqrt(radius[row] * radius[target])
    margin = None
    if encoded is not None:
        cosine = row_dots(encoded, row, target)
        radius = _neighbourhoods(row, cosine, size)
        margin = cosine - (radius[row] + radius[target]) / 2
    kept = listed[target]
    kept[kept] = _ranks_by(row[kept], closeness[kept]) < _KEPT
    kept[np.searchsorted(keys, np.sort(proposed[proposed >> 32 != proposed & 0xFFFFFFFF]))] = True
    kept &= listed[target]
    return WordPairs(
        row[kept], target[kept], closeness[kept], topical[kept], None if margin is None else margin[kept]
    )


def values_at(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)


def row_dots(vectors: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    dots = np.zeros(len(rows), np.float32)
    for first in range(0, len(rows), _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        dots[some] = row_products(vectors[rows[some]], vectors[others[some]])
    return dots


def best_first(row: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The order by row, then by falling score."""
    return np.argsort(row - np.arctan(score, dtype=np.float64) / 4, kind="stable")


def _ranks_by(row: np.ndarray, score: np.ndarray) -> np.ndarray:
    rank = np.zeros(len(row), np.int32)
    rank[best_first(row, score)] = ranks(row)
    return rank


def _neighbourhoods(row: np.ndarray, similarity: np.ndarray, size: int) -> np.ndarray:
    """Each word's mean similarity to its nearest neighbours."""
    near = _ranks_by(row, similarity) < _NEIGHBOURHOOD
    total, count = np.bincount(row[near], similarity[near], size), np.bincount(row[near], minlength=size)
    return (np.maximum(total, 1e-3) / np.maximum(count, 1)).astype(np.float32)
