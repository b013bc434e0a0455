"""Turns a view's features into rows of unit length, for the index's terms and later for any phrase."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from termloom_services.arrays.groups import positions_in
from termloom_services.sets.profiles import features
from termloom_services.sets.profiles.features import Features, Spans
from termloom_services.vectors.store import unit_rows

_PHRASE_BITS = np.uint64(19)  # A feature's hash and its phrase share 64 bits, so that one sort counts them.
_PHRASE_MASK = (np.uint64(1) << _PHRASE_BITS) - np.uint64(1)


@dataclass(frozen=True)
class View:
    extract: Callable[[Spans], Features]
    most: int = 64  # Features kept for a term.


# Many features, of which the rare ones say most.
SPARSE_VIEWS = {
    "neighbours": View(features.neighbours, 128),
    "governors": View(features.governors, 32),
    "topics": View(features.topics),
    "words": View(features.own_words),
    "letters": View(features.letters),
}
# Few features, shared by many terms.
COARSE_VIEWS = {
    "entities": View(features.entity_kinds),
    "tags": View(features.tags),
    "sides": View(features.sides),
    "shapes": View(features.shapes),
}
# Each view's share in the likeness of two terms. Those not named above are made in `profiling`.
WEIGHTS = {
    # The text puts the terms in the same place, or ties them together itself.
    **dict.fromkeys(("neighbours", "mates", "abbreviations"), 1.0),
    # Looser likeness, of context or of spelling.
    **dict.fromkeys(("governors", "topics", "letters", "contexts"), 0.5),
    # What very many terms share, and what repeats another view.
    **dict.fromkeys((*COARSE_VIEWS, "words", "company", "word2vec", "themes"), 0.25),
}


def count_features(view: View, spans: Spans) -> tuple[np.ndarray, csc_array]:
    """The distinct features in order, and how often each phrase has each."""
    batches = [hashes & ~_PHRASE_MASK | phrase.astype(np.uint64) for phrase, hashes in view.extract(spans)]
    pairs = np.concatenate(batches)
    batches.clear()
    pairs.sort()
    firsts = _firsts(pairs)
    counts, pairs = np.diff(firsts).astype(np.float32), pairs[firsts[:-1]]
    phrases = (pairs & _PHRASE_MASK).astype(np.int32)
    pairs >>= _PHRASE_BITS
    firsts = _firsts(pairs)
    shape = len(spans.spellings), len(firsts) - 1
    return pairs[firsts[:-1]], csc_array((counts, phrases, firsts), shape=shape)


def columns_of(hashes: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Where the features stand among the `known` ones of their view, or -1."""
    return positions_in(known, hashes >> _PHRASE_BITS)


def rarity(terms_with_it: np.ndarray, terms: int) -> np.ndarray:
    return np.log1p(terms / terms_with_it, dtype=np.float32)


def weighted(counts: csc_array, rarities: np.ndarray, shared: np.ndarray, most: int) -> csr_array:
    """Unit rows of the heaviest `shared` features. Those that no other term has only add to the length."""
    counts.data = np.log1p(counts.data) * np.repeat(rarities, np.diff(counts.indptr))
    rows = counts[:, np.flatnonzero(shared)].tocsr()
    squares = np.ones(counts.shape[1], np.float32)
    counts.data **= 2
    whole = counts @ squares
    share = np.sqrt(counts @ (squares * shared) / np.where(whole > 0, whole, 1))
    rows = unit_rows(heaviest(rows, most))
    rows.data *= np.repeat(share, np.diff(rows.indptr))
    return rows


def heaviest(rows: csr_array, most: int) -> csr_array:
    """Keeps the largest values of each row, in place."""
    for row in np.flatnonzero(np.diff(rows.indptr) > most):
        values = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        values[np.argpartition(values, -most)[:-most]] = 0
    rows.eliminate_zeros()
    return rows


def _firsts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, then the number of values."""
    changes = np.ones(len(ordered) + 1, bool)
    changes[1:-1] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(changes).astype(np.int32)
