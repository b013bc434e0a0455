"""Learns from verdicts which terms a glossary wants, and chooses those to ask about."""

import numpy as np
from scipy.sparse import hstack

from termloom_services.arrays.logistic import fit_logistic
from termloom_services.corpus.terms.termhood import Termhood
from termloom_services.vectors.sparse import svd, used_columns

# The prior variance of the weights, in log odds, for each kind of feature.
VARIANCES = {"base": 0.3, "signals": 0.02, "topic": 0.5, "stems": 0.25, "spelling": 3, "sentences": 1}
_MOST_AXES = 300
_FIXED = 1e6  # A penalty that holds a weight where it is.


def refit(known: Termhood, judged: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """Each candidate's log odds, by a logistic regression that starts from those in `known`."""
    usable = np.isfinite(known.log_odds[judged])
    judged, accepted = judged[usable], accepted[usable]
    if not len(judged):
        return known.log_odds
    like, scale = known.likeness, {name: np.float32(value**0.5) for name, value in VARIANCES.items()}
    base = np.full(len(known.ids), scale["base"])
    dense = np.column_stack([base, known.signals * scale["signals"], like.topic * scale["topic"]])
    sparse = hstack([getattr(like, name) * scale[name] for name in ("stems", "spelling", "sentences")], "csr")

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
    """The doubt about each candidate, times the spellings that a verdict settles; common ones first."""
    return chances * (1 - chances) * known.spellings * known.matches**0.15
