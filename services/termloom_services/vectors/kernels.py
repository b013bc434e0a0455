"""The inner loops of word2vec with negative sampling. Threads update the shared matrices without locks.

`inputs` and `outputs` are `simd.as_rows` views. `noise` is a shuffled run of negative samples, read from
left to right, so that their rows can be fetched before they are needed.
"""

import numpy as np
from numba import njit

from termloom_services.arrays.simd import dot, load, prefetch, store, zeros_like

_kernel = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
_inlined = njit(inline="always")

GROUP, _APART = 8, 4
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
        change = change + errors[j] * target
        store(outputs, targets[j], target + errors[j] * load(source, row))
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
                    row = row + errors[i, j] * load(outputs, targets[j])
                store(scratch, i, row)
            for j in range(count):
                row = load(outputs, targets[j])
                for i in range(size):
                    row = row + errors[i, j] * load(inputs, around[i])
                store(outputs, targets[j], row)
            for i in range(size):
                store(inputs, around[i], load(inputs, around[i]) + load(scratch, i))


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
    """A group of words shares its negative samples, so each of those rows is fetched and written once.

    They stand a few places apart: neighbours have nearly the same context, and would learn less.
    """
    low, high = _windows(starts, reach)
    targets, errors = np.empty(negatives + 1, np.int32), np.empty((GROUP, negatives + 1), np.float32)
    span, coming = GROUP * _APART, GROUP * _APART
    for block in range(0, len(words), span):
        for first in range(block, min(block + _APART, len(words))):
            size = min(GROUP, -((first - len(words)) // _APART))
            for i in range(size):
                centre, coming = first + i * _APART, min(coming + 1, len(words) - 1)
                prefetch(inputs, words[coming])
                prefetch(outputs, words[coming])
                mean, share = (
                    zeros_like(inputs),
                    np.float32(1) / np.float32(max(1, high[centre] - low[centre])),
                )
                for place in range(low[centre], high[centre]):
                    mean = mean + share * load(inputs, words[place + (place >= centre)])
                store(scratch, i, mean)
                errors[i, 0] = rate * (np.float32(1) - _sigmoid(dot(mean, load(outputs, words[centre]))))
            count, at = _draw(targets, -1, noise, at, outputs, negatives)
            for j in range(1, count):
                row = load(outputs, targets[j])
                for i in range(size):
                    differs = np.float32(targets[j] != words[first + i * _APART])
                    errors[i, j] = -rate * differs * _sigmoid(dot(row, load(scratch, i)))
            for i in range(size):
                centre = first + i * _APART
                word = words[centre]
                change = errors[i, 0] * load(outputs, word)
                store(outputs, word, load(outputs, word) + errors[i, 0] * load(scratch, i))
                for j in range(1, count):
                    change = change + errors[i, j] * load(outputs, targets[j])
                for place in range(low[centre], high[centre]):
                    word = words[place + (place >= centre)]
                    store(inputs, word, load(inputs, word) + change)
            for j in range(1, count):
                row = load(outputs, targets[j])
                for i in range(size):
                    row = row + errors[i, j] * load(scratch, i)
                store(outputs, targets[j], row)


@_kernel
def _windows(starts: np.ndarray, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last place in each word's window."""
    low, high = np.empty_like(reach), np.empty_like(reach)
    for sentence in range(len(starts) - 1):
        for centre in range(starts[sentence], starts[sentence + 1]):
            low[centre] = max(starts[sentence], centre - reach[centre])
            high[centre] = min(starts[sentence + 1] - 1, centre + reach[centre])
    return low, high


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
        store(inputs, terms[pair], load(inputs, terms[pair]) + change)
