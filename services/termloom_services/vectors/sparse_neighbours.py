"""Neighbours and dot products of sparse rows, on the cores that are idle."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from termloom_services.arrays.groups import pair_keys
from termloom_services.vectors.sparse import heaviest
from termloom_services.vectors.threads import run_steps
from termloom_shared.plain import Progress, no_progress

_STRONGEST_OF_ROW, _STRONGEST_OF_COLUMN = 1000, 400
_QUERIES, _PAIRS = 512, 1 << 15
_SPARE = 10


def likely_nearest(
    matrix: csr_array,
    queries: np.ndarray,
    candidates: np.ndarray,
    k: int,
    *,
    progress: Progress = no_progress,
) -> np.ndarray:
    """For each query row, up to k other candidate rows (then -1) with large dot products, in no order.

    Only the largest values of each row and column count, so the time grows linearly with the rows.
    """
    rows = _arrays(heaviest(matrix[queries], _STRONGEST_OF_ROW))
    columns = _arrays(heaviest(matrix[candidates].T.tocsr(), _STRONGEST_OF_COLUMN))
    found = np.full((len(queries), k), -1, np.int32)
    queries, candidates = queries.astype(np.int64), candidates.astype(np.int64)

    def search(number: int) -> None:
        first = number * _QUERIES
        _search(rows, columns, queries, candidates, first, min(first + _QUERIES, len(queries)), found)

    run_steps(search, -(-len(queries) // _QUERIES), progress)
    return found


def ranked_nearest(
    matrix: csr_array,
    queries: np.ndarray,
    candidates: np.ndarray,
    k: int,
    *,
    progress: Progress = no_progress,
) -> tuple[np.ndarray, np.ndarray]:
    """Like `likely_nearest`, but best first, and with the exact dot products (0 where the row is -1)."""
    found = likely_nearest(matrix, queries, candidates, 2 * k + _SPARE, progress=progress)
    dots, known = np.zeros(found.shape, np.float32), found >= 0
    dots[known] = pair_dots(matrix, queries[known.nonzero()[0]], found[known], progress=progress)
    best = np.argsort(-dots, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(found, best, 1), np.take_along_axis(dots, best, 1)


def pair_dots(
    matrix: csr_array, rows: np.ndarray, others: np.ndarray, *, progress: Progress = no_progress
) -> np.ndarray:
    """The dot product of each pair of rows. Pairs that repeat or mirror each other are computed once."""
    sizes = np.diff(matrix.indptr)
    swap = (sizes[rows] < sizes[others]) | ((sizes[rows] == sizes[others]) & (rows > others))
    long, short = np.where(swap, others, rows), np.where(swap, rows, others)
    pairs, pair = np.unique(pair_keys(long, short), return_inverse=True)
    arrays, dots = _arrays(matrix), np.zeros(len(pairs), np.float32)
    span = max(_PAIRS, matrix.shape[1] // 16)

    def multiply(number: int) -> None:
        some = slice(number * span, (number + 1) * span)
        _dots(arrays, pairs[some], np.zeros(matrix.shape[1], np.float32), dots[some])

    run_steps(multiply, -(-len(pairs) // span), progress)
    return dots[pair]


def _arrays(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Always of the same types, so that each kernel is compiled once."""
    indices, values = matrix.indices.astype(np.int32, copy=False), matrix.data.astype(np.float32, copy=False)
    arrays = matrix.indptr.astype(np.int64), indices.view(np.uint32), values.view()
    for array in arrays:
        array.flags.writeable = False  # As mapped ones are, which then need no copy.
    return arrays


@njit(nogil=True, cache=True)
def _search(
    rows: tuple,
    columns: tuple,
    queries: np.ndarray,
    candidates: np.ndarray,
    first: int,
    end: int,
    found: np.ndarray,
) -> None:
    (row_starts, features, weights), (column_starts, holders, values) = rows, columns
    totals, touched = np.zeros(len(candidates), np.float32), np.empty(len(candidates) + 1, np.uint32)
    for query in range(first, end):
        count = 0
        for place in range(row_starts[query], row_starts[query + 1]):
            feature = features[place]
            for posting in range(column_starts[feature], column_starts[feature + 1]):
                touched[count] = holders[posting]
                count += totals[holders[posting]] == 0
                totals[holders[posting]] += max(weights[place] * values[posting], np.float32(1e-30))
        best, least = found[query], np.zeros(found.shape[1], np.float32)
        for holder in touched[:count]:
            total, totals[holder] = totals[holder], 0
            if total > least[-1] and candidates[holder] != queries[query]:
                rank = len(best) - 1
                while rank and least[rank - 1] < total:
                    best[rank], least[rank] = best[rank - 1], least[rank - 1]
                    rank -= 1
                best[rank], least[rank] = candidates[holder], total


@njit(nogil=True, cache=True, fastmath=True)
def _dots(matrix: tuple, pairs: np.ndarray, dense: np.ndarray, dots: np.ndarray) -> None:
    starts, columns, values = matrix
    held = slice(0, 0)
    for number in range(len(pairs)):
        long, short = pairs[number] >> 32, pairs[number] & 0xFFFFFFFF
        if number == 0 or long != pairs[number - 1] >> 32:
            dense[columns[held]] = 0
            held = slice(starts[long], starts[long + 1])
            dense[columns[held]] = values[held]
        total = np.float32(0)
        for place in range(starts[short], starts[short + 1]):
            total += dense[columns[place]] * values[place]
        dots[number] = total
