"""The inner loops of word2vec with negative sampling. Threads update the shared matrices without locks.

`inputs` and `outputs` are `simd.as_rows` views. `noise` is a shuffled run of negative samples, read from
left to right, so that their rows can be fetched before they are needed.
"""

import numpy as np
from numba import njit

from termloom_services.vectors.simd import add_scaled, dot, load, prefetch, store, zeros_like

_kernel = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
_inlined = njit(inline="always")

_REACH, _STEPS = 8, 64
_SIGMOID = (1 / (1 + np.exp(-(np.arange(-_REACH * _STEPS, _REACH * _STEPS + 1) + 0.5) / _STEPS))).astype("f4")
_SIGMOID[0], _SIGMOID[-1] = 0, 1


@_inlined
def _sigmoid(score: float) -> float:
    step = np.int32(score * np.float32(_STEPS) + np.float32(_REACH * _STEPS))
    return _SIGMOID[min(np.uint32(max(step, 0)), np.uint32(len(_SIGMOID) - 1))]  # type: ignore[arg-type]


@_inlined
def _draw(
    targets: np.ndarray, wanted: int, noise: np.ndarray, at: int, outputs: np.ndarray, negatives: int
) -> tuple[int, int]:
    """Fills `targets` with the wanted word and others. Returns how many, and the next place in `noise`."""
    if at + 2 * negatives > len(noise):
        at = 0
    targets[0], count = wanted, 1
    for place in range(at, at + negatives):
        targets[count] = noise[place]
        count += noise[place] != wanted
        prefetch(outputs, noise[place + negatives])
    return count, at + negatives


@_inlined
def _predict(
    source: np.ndarray,
    row: int,
    outputs: np.ndarray,
    targets: np.ndarray,
    count: int,
    errors: np.ndarray,
    rate: float,
) -> object:
    """One step for a single input row. Updates the targets and returns the change to the input."""
    hidden = load(source, row)
    for j in range(count):
        errors[j] = rate * (np.float32(j == 0) - _sigmoid(dot(hidden, load(outputs, targets[j]))))
    change = zeros_like(outputs)
    for j in range(count):
        target = load(outputs, targets[j])
        change = add_scaled(change, errors[j], target)
        store(outputs, targets[j], add_scaled(target, errors[j], load(source, row)))
    return change


@_kernel
def thin_out(
    tokens: np.ndarray, opens_sentence: np.ndarray, keep: np.ndarray, chance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The tokens that subsampling keeps, and their sentence starts. `keep` ends in a 0 for the id -1."""
    words, starts = np.empty(len(tokens) + 1, np.int32), np.zeros(len(tokens) + 2, np.int64)
    kept, sentences = 0, 1
    for i in range(len(tokens)):
        starts[sentences] = kept
        sentences += opens_sentence[i]
        words[kept] = tokens[i]
        kept += chance[i] < keep[tokens[i]]
    starts[sentences] = kept
    return words[:kept], starts[: sentences + 1]


@_kernel
def skipgram(
    inputs: np.ndarray,
    outputs: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    reach: np.ndarray,
    noise: np.ndarray,
    at: int,
    negatives: int,
    rate: float,
) -> None:
    """All words of a window share their negative samples, so each row is fetched and written once."""
    targets, around = np.empty(negatives + 1, np.int32), np.empty(len(scratch), np.int32)
    errors = np.empty((len(scratch), negatives + 1), np.float32)
    ahead = len(scratch) // 2 + 1
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        for centre in range(first, end):
            coming = words[min(centre + ahead, len(words) - 1)]
            prefetch(inputs, coming)
            prefetch(outputs, coming)
            count, at = _draw(targets, words[centre], noise, at, outputs, negatives)
            size = 0
            for place in range(max(first, centre - reach[centre]), min(end, centre + reach[centre] + 1)):
                around[size] = words[place]
                size += place != centre

            for i in range(size):
                row = load(inputs, around[i])
                for j in range(count):
                    errors[i, j] = dot(row, load(outputs, targets[j]))
            for i in range(size):
                row = zeros_like(inputs)
                for j in range(count):
                    errors[i, j] = rate * (np.float32(j == 0) - _sigmoid(errors[i, j]))
                    row = add_scaled(row, errors[i, j], load(outputs, targets[j]))
                store(scratch, i, row)
            for j in range(count):
                row = load(outputs, targets[j])
                for i in range(size):
                    row = add_scaled(row, errors[i, j], load(inputs, around[i]))
                store(outputs, targets[j], row)
            for i in range(size):
                store(inputs, around[i], add_scaled(load(inputs, around[i]), 1, load(scratch, i)))


@_kernel
def cbow(
    inputs: np.ndarray,
    outputs: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    reach: np.ndarray,
    noise: np.ndarray,
    at: int,
    negatives: int,
    rate: float,
) -> None:
    targets, errors = np.empty(negatives + 1, np.int32), np.empty(negatives + 1, np.float32)
    ahead = len(scratch) // 2 + 1
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        if end - first < 2:
            continue
        for centre in range(first, end):
            coming = words[min(centre + ahead, len(words) - 1)]
            prefetch(inputs, coming)
            prefetch(outputs, coming)
            count, at = _draw(targets, words[centre], noise, at, outputs, negatives)
            low, high = max(first, centre - reach[centre]), min(end, centre + reach[centre] + 1)
            mean, share = zeros_like(inputs), np.float32(1 / (high - low - 1))
            for place in range(low, high):
                if place != centre:
                    mean = add_scaled(mean, share, load(inputs, words[place]))
            store(scratch, 0, mean)
            change = _predict(scratch, 0, outputs, targets, count, errors, rate)
            for place in range(low, high):
                if place != centre:
                    store(inputs, words[place], add_scaled(load(inputs, words[place]), 1, change))


@_kernel
def pairs(
    inputs: np.ndarray,
    outputs: np.ndarray,
    terms: np.ndarray,
    contexts: np.ndarray,
    noise: np.ndarray,
    at: int,
    negatives: int,
    rate: float,
) -> None:
    targets, errors = np.empty(negatives + 1, np.int32), np.empty(negatives + 1, np.float32)
    for pair in range(len(terms)):
        coming = min(pair + 2, len(terms) - 1)
        prefetch(inputs, terms[coming])
        prefetch(outputs, contexts[coming])
        count, at = _draw(targets, contexts[pair], noise, at, outputs, negatives)
        change = _predict(inputs, terms[pair], outputs, targets, count, errors, rate)
        store(inputs, terms[pair], add_scaled(load(inputs, terms[pair]), 1, change))
