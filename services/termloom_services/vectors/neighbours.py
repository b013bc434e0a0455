"""Exact nearest neighbours, in memory that does not grow with the square of the vocabulary."""

import numpy as np
from numba import njit
from threadpoolctl import threadpool_limits

from termloom_services.vectors.threads import run_steps
from termloom_shared.plain import Progress, no_progress

# A tile of scores is still in the processor's cache when it is searched.
_QUERIES, _CANDIDATES = 512, 1024
_RUN = 32


def nearest(
    queries: np.ndarray,
    candidates: np.ndarray,
    k: int,
    *,
    skip: np.ndarray | None = None,
    progress: Progress = no_progress,
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the rows of the k candidates with the largest dot products, and those, best first.

    `skip` names a candidate to leave out for each query, usually itself. Where candidates run out, the
    row is -1 and the score -inf.
    """
    index = np.full((len(queries), k), -1, np.int32)
    score = np.full((len(queries), k), -np.inf, np.float32)
    skipped = np.full(len(queries), -1) if skip is None else np.array(skip, np.int64)
    queries, candidates = np.asarray(queries, np.float32), np.asarray(candidates, np.float32)

    def search(number: int) -> None:
        block = slice(number * _QUERIES, (number + 1) * _QUERIES)
        for first in range(0, len(candidates), _CANDIDATES):
            tile = queries[block] @ candidates[first : first + _CANDIDATES].T
            _keep_best(tile, first, skipped[block], index[block], score[block])

    if k:
        with threadpool_limits(1, "blas"):
            run_steps(search, -(-len(queries) // _QUERIES), progress)
    return index, score


@njit(nogil=True, cache=True)
def _keep_best(tile: np.ndarray, first: int, skip: np.ndarray, index: np.ndarray, score: np.ndarray) -> None:
    last = score.shape[1] - 1
    for query in range(len(tile)):
        for start in range(0, tile.shape[1], _RUN):
            run, worst = tile[query, start : start + _RUN], score[query, last]
            better = False
            for place in range(len(run)):  # Compiles to vector comparisons, and most runs end here.
                better |= run[place] > worst
            if not better:
                continue
            for place in range(len(run)):
                if run[place] > score[query, last] and first + start + place != skip[query]:
                    rank = last
                    while rank and score[query, rank - 1] < run[place]:
                        score[query, rank], index[query, rank] = (
                            score[query, rank - 1],
                            index[query, rank - 1],
                        )
                        rank -= 1
                    score[query, rank], index[query, rank] = run[place], first + start + place


@njit(nogil=True, cache=True)
def highest_scores(
    first: np.ndarray, second: np.ndarray, scores: np.ndarray, size: int, k: int
) -> np.ndarray:
    """For each of `size` items, the k highest scores of the pairs that it is in, best first, then -inf."""
    best = np.full((size, k), -np.inf, np.float32)
    for pair in range(len(scores)):
        for item in (first[pair], second[pair]):
            rank = k - 1
            if scores[pair] > best[item, rank]:
                while rank and best[item, rank - 1] < scores[pair]:
                    best[item, rank] = best[item, rank - 1]
                    rank -= 1
                best[item, rank] = scores[pair]
    return best
