"""Finds sentences that have the same tokens."""

import numpy as np

from termloom_services.arrays.ranges import offsets_of

_SENTENCES_AT_ONCE = 20_000


def fingerprints(form: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
    """A 64-bit hash a sentence."""
    parts = [np.empty(0, np.uint64)]
    for first in range(0, len(sentence_starts) - 1, _SENTENCES_AT_ONCE):
        starts = sentence_starts[first : first + _SENTENCES_AT_ONCE + 1]
        lengths = np.diff(starts)
        bounds = offsets_of(lengths)
        place = np.arange(bounds[-1]) - np.repeat(bounds[:-1], lengths)
        keys = (place + 1) << 32 | form[starts[0] : starts[-1]]
        parts.append(np.add.reduceat(scrambled(keys), bounds[:-1]))
    return np.concatenate(parts)


def first_copies(prints: np.ndarray) -> np.ndarray:
    """For each sentence, the first one that equals it."""
    _, first, group = np.unique(prints, return_index=True, return_inverse=True)
    return first[group]


def scrambled(keys: np.ndarray) -> np.ndarray:
    """SplitMix64's finalizer."""
    keys = keys.astype(np.uint64)
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> 31
