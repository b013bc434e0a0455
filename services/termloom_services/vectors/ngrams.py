"""TF-IDF vectors of names, by their character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.groups import numbered
from termloom_services.arrays.keys import mix
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.store import unit_rows


def ngram_vectors(names: Sequence[str], sizes: Sequence[int] = (3,)) -> csr_array:
    """A unit row a name, whatever its case. Only rows of one call can be compared."""
    rows, keys = ngram_keys(names, sizes)
    distinct, column = numbered(keys)
    return tf_idf(count_pairs(rows, column, (len(names), len(distinct))))


def ngram_keys(names: Sequence[str], sizes: Sequence[int] = (3,)) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's name, and a hash of it that is the same in every call.

    A name starts and ends with a space, so that the edges of all its words look alike.
    """
    padded = [f" {name.casefold()} " for name in names]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32)
    starts = offsets_of(np.fromiter(map(len, padded), np.int64, len(padded)))
    rows, keys = [], []
    for size in sizes:
        row, at = spread(starts[:-1], np.maximum(starts[:-1], starts[1:] - size + 1))
        rows.append(row)
        keys.append(mix(*(letters[at + step] for step in range(size))))
    return np.concatenate(rows), np.concatenate(keys)


def tf_idf(counts: csr_array) -> csr_array:
    """Unit rows, in which a column weighs the less the more rows have it."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    weights = counts.astype(np.float32)
    weights.data *= (1 + np.log((1 + counts.shape[0]) / (1 + holders)))[weights.indices]
    return unit_rows(weights)
