"""The pairs of words that are worth a closer look."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import pair_keys
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.sparse_neighbours import likely_nearest, pair_dots
from termloom_services.vectors.store import row_products
from termloom_shared.plain import Progress

WELL_ATTESTED = 5  # The contexts of a rarer word say little.
_ALWAYS_SEARCHED = 20_000
_BY_CONTEXTS, _BY_VECTORS, _BY_WORDING = 30, 10, 12
_LEAST_OVERLAP = 0.35
_PAIRS_AT_ONCE = 4096


def word_groups(pos: np.ndarray) -> np.ndarray:
    """Only the contexts of words of one group are compared. Most untagged words are nouns."""
    return np.where(pos == Pos.UNKNOWN, Pos.NOUN, pos)


def searched_rows(count: np.ndarray) -> int:
    """How many of the commonest words are searched by their use. The others have only their wording."""
    return max(int(np.count_nonzero(count >= WELL_ATTESTED)), min(len(count), _ALWAYS_SEARCHED))


def used_alike(
    contexts: csr_array,
    vectors: Sequence[np.ndarray],
    group: np.ndarray,
    allowed: np.ndarray,
    progress: Progress,
) -> Iterator[np.ndarray]:
    """The `undirected` keys of each word with its allowed neighbours in its group."""
    for members in (np.flatnonzero(group == one) for one in np.unique(group)):
        if len(candidates := members[allowed[members]]):
            yield _keys(
                members, likely_nearest(contexts, members, candidates, _BY_CONTEXTS, progress=progress)
            )
            for matrix in vectors:
                yield _dense_neighbours(matrix, members, candidates, progress)


def on_one_subject(
    vectors: Sequence[np.ndarray], technical: np.ndarray, allowed: np.ndarray, progress: Progress
) -> Iterator[np.ndarray]:
    """Technical terms of any group, since a tagger cannot tell a trade name from a noun."""
    members = np.flatnonzero(technical[:_ALWAYS_SEARCHED])
    if len(candidates := members[allowed[members]]):
        for matrix in vectors:
            yield _dense_neighbours(matrix, members, candidates, progress)


def worded_alike(
    matrices: Sequence[csr_array], allowed: np.ndarray, progress: Progress
) -> Iterator[np.ndarray]:
    rows = np.arange(len(allowed))
    for matrix in matrices:
        keys = _keys(rows, likely_nearest(matrix, rows, rows[allowed], _BY_WORDING, progress=progress))
        yield keys[pair_dots(matrix, *sides(keys), progress=progress) >= _LEAST_OVERLAP]


def undirected(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A key for each pair, whichever word comes first."""
    return pair_keys(np.minimum(rows, others), np.maximum(rows, others))


def sides(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def distinct_pairs(keys: Sequence[np.ndarray]) -> np.ndarray:
    """In order, and without those of a word with itself."""
    ordered = np.sort(np.concatenate(keys))
    return ordered[(np.diff(ordered, prepend=-1) > 0) & np.not_equal(*sides(ordered))]


def values_at(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)


def row_dots(vectors: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    dots = np.zeros(len(rows), np.float32)
    for first in range(0, len(rows), _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        dots[some] = row_products(vectors[rows[some]], vectors[others[some]])
    return dots


def _dense_neighbours(
    matrix: np.ndarray, members: np.ndarray, candidates: np.ndarray, progress: Progress
) -> np.ndarray:
    found, _ = nearest(matrix[members], matrix[candidates], _BY_VECTORS, progress=progress)
    return _keys(members, np.where(found >= 0, candidates[found], -1))


def _keys(rows: np.ndarray, found: np.ndarray) -> np.ndarray:
    return undirected(rows[:, None], found)[found >= 0]
