"""Gives new words vectors in a trained space, by "à la carte" embedding.

The mean of the vectors around a word goes through a linear map, which is fitted to the known words.
"""

import numpy as np

from termloom_services.arrays.ranges import thinned
from termloom_services.corpus.matching import find
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.results.thesaurus import Headwords
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.store import unit_rows

_WINDOW, _OCCURRENCES = 6, 30
_ANCHORS, _ANCHOR_MATCHES = 3000, (3, 300)  # Commoner words would take long to find.
_COMMON = 1e-3  # A neighbour with this share of the text counts half.


def embed(corpus: SegmentedCorpus, words: Headwords, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Unit vectors for the rows, which have zeros in `vectors`. One without known neighbours keeps them."""
    least, most = _ANCHOR_MATCHES
    anchors = np.flatnonzero((words.matches >= least) & (words.matches <= most))
    anchors = anchors[thinned(np.array([len(anchors)]), _ANCHORS)]
    anchors = anchors[vectors[anchors].any(axis=1)]
    centre = vectors[anchors].sum(axis=0) / max(1, len(anchors))
    around = _surroundings(corpus, words, vectors, centre, np.append(anchors, rows))
    known, new = np.split(around, [len(anchors)])
    # With few anchors, the map stays near the identity.
    prior = np.eye(vectors.shape[1], dtype=np.float32)
    mapping = np.linalg.solve(known.T @ known + prior, known.T @ (vectors[anchors] - centre) + prior)
    return unit_rows((new @ mapping + centre) * new.any(axis=1, keepdims=True))


def _surroundings(
    corpus: SegmentedCorpus, words: Headwords, vectors: np.ndarray, centre: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    found, tokens = find(corpus.words, words.term.take(rows).to_pylist()), corpus.text.tokens
    found = found.take(thinned(np.bincount(found.phrase, minlength=len(rows)), _OCCURRENCES))
    steps = np.arange(_WINDOW)
    beside = np.hstack([found.start[:, None] - 1 - steps, found.end[:, None] + steps])
    forms, form = np.unique(tokens.form.take(beside.ravel(), mode="clip"), return_inverse=True)
    position, row = words.find(tokens.forms.take(forms).to_pylist())
    position, first = np.unique(position, return_index=True)
    column, row = np.full(len(forms), -1), row[first]
    column[position] = np.arange(len(position))
    counts = count_pairs(np.repeat(found.phrase, 2 * _WINDOW), column[form], (len(rows), len(row)))
    weights = vectors[row].any(axis=1) * _COMMON / (_COMMON + words.matches[row] / len(tokens.form))
    return unit_rows(counts @ ((vectors[row] - centre) * weights[:, None]))
