"""Turns a view's features into rows of unit length, for the index's terms and later for any phrase."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from termloom_services.corpus.contexts import count_contexts
from termloom_services.sets.profiles import features
from termloom_services.sets.profiles.features import Features, Spans
from termloom_services.vectors.sparse import heaviest
from termloom_services.vectors.store import unit_rows


@dataclass(frozen=True)
class View:
    """One kind of feature of a term, such as its neighbours or its spelling."""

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
# Each view's share in the likeness of two terms. Those not named above are made in `building`.
WEIGHTS = {
    # The text puts the terms in the same place, or ties them together itself.
    **dict.fromkeys(("neighbours", "conjuncts", "abbreviations"), 1.0),
    # What a pretrained model knows of their spellings.
    "encoder": 1.0,
    # Looser likeness, of context or of spelling.
    **dict.fromkeys(("governors", "topics", "letters", "contexts"), 0.5),
    # What very many terms share, and what repeats another view.
    **dict.fromkeys((*COARSE_VIEWS, "words", "conjunct contexts", "word2vec", "themes"), 0.25),
}


def count_features(view: View, spans: Spans) -> tuple[np.ndarray, csc_array]:
    """The distinct features in order, and how often each phrase has each."""
    return count_contexts(view.extract(spans), len(spans.spellings))


def inverse_frequency(terms_with_it: np.ndarray, terms: int) -> np.ndarray:
    """IDF, with terms in place of documents."""
    return np.log1p(terms / terms_with_it, dtype=np.float32)


def weighted(counts: csc_array, idf: np.ndarray, shared: np.ndarray, most: int) -> csr_array:
    """Unit rows of the heaviest `shared` features. Those that no other term has only add to the length."""
    counts.data = np.log1p(counts.data) * np.repeat(idf, np.diff(counts.indptr))
    rows = counts[:, np.flatnonzero(shared)].tocsr()
    squares = np.ones(counts.shape[1], np.float32)
    counts.data **= 2
    whole = counts @ squares
    share = np.sqrt(counts @ (squares * shared) / np.where(whole > 0, whole, 1))
    rows = unit_rows(heaviest(rows, most))
    rows.data *= np.repeat(share, np.diff(rows.indptr))
    return rows
