"""64-bit hashes that stand for strings and for sequences of ids."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_RANGES_AT_ONCE = 2**16  # So that the work stays in the processor's cache.


def mixed(hashes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The hashes, each extended by a value."""
    hashes = (hashes + values.astype(np.uint64) + np.uint64(2)) * _MULTIPLIER
    return hashes ^ hashes >> np.uint64(29)


def sequence_keys(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each range of `values`; 0 for an empty one."""
    keys = np.zeros(len(start), np.uint64)
    for first in range(0, len(keys), _RANGES_AT_ONCE):
        some = slice(first, first + _RANGES_AT_ONCE)
        active, step = first + np.flatnonzero(end[some] > start[some]), 0
        while len(active):
            keys[active] = mixed(keys[active], values[start[active] + step])
            step += 1
            active = active[end[active] - start[active] > step]
    return keys


def mix(*columns: np.ndarray | np.integer | int) -> np.ndarray:
    """One key for each row of the columns. It depends on their order, and is the same on every machine."""
    return reduce(mixed, map(np.asarray, columns), np.zeros(1, np.uint64))


def string_keys(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter(
        (xxh3_64_intdigest(text.encode("utf-8", "surrogatepass")) for text in texts), np.uint64
    )


def column_keys(texts: pa.Array) -> np.ndarray:
    """`string_keys`, several times as fast."""
    encoded = texts.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    return np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64, len(encoded))


def key_of(text: str) -> np.uint64:
    return string_keys([text])[0]
