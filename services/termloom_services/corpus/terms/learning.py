"""Learns from verdicts which terms a glossary wants, and chooses those to ask about."""

import numpy as np
from scipy.sparse import hstack

from termloom_services.arrays.logistic import fit_logistic
from termloom_services.corpus.terms.termhood import Termhood
from termloom_services.vectors.sparse import svd, used_columns
from termloom_services.vectors.store import unit_rows

_MOST_AXES = 300
_FIXED = 1e6  # A penalty that holds a weight where it is.


def refit(known: Termhood, judged: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """Each candidate's log odds, by a logistic regression that starts from those in `known`."""
    usable = np.isfinite(known.log_odds[judged])
    judged, accepted = judged[usable], accepted[usable]
    if not len(judged):
        return known.log_odds
    # Each kind of feature has rows of about length 1, so that one penalty serves all.
    like, signals = known.likeness, known.signals / np.float32(known.signals.shape[1] ** 0.5)
    dense = np.column_stack([np.ones(len(signals), np.float32), signals, like.topic])
    sparse = hstack([unit_rows(like.stems), like.spelling, like.sentences], "csr")

    # The sparse features' best weights lie in the span of the judged rows, so its axes stand for them.
    columns, rows = used_columns(sparse[judged])
    axes = svd(rows, min(len(judged), _MOST_AXES), power=1)
    design = np.column_stack([known.log_odds[judged], dense[judged], axes])
    start, penalty = np.zeros(design.shape[1]), np.ones(design.shape[1])
    start[0], penalty[0] = 1, _FIXED
    _, of_dense, of_axes = np.split(fit_logistic(design, accepted, start, penalty), [1, 1 + dense.shape[1]])
    of_sparse = np.zeros(sparse.shape[1])
    of_sparse[columns] = rows.T @ (axes @ (of_axes / (axes**2).sum(axis=0).clip(1e-6)))
    return known.log_odds + dense @ of_dense + sparse @ of_sparse


def worth_asking(known: Termhood, chances: np.ndarray) -> np.ndarray:
    """The doubt about each candidate, times the spellings that a verdict settles."""
    return chances * (1 - chances) * known.spellings
