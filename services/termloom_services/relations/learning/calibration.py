"""Turns ranks into probabilities, and so decides how far down a ranking the relation goes.

The probability is logistic in a rank's normal score. Its level (how common the relation is), its slope (how
good the ranking is) and its ceiling (how often even the best are wrong) are unknown, so each point on a grid
of them is weighed by how well it explains where held-out seeds and judgements were ranked.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit, ndtr

_SCORES = np.linspace(4.75, -3.5, 166)  # Normal scores, best rank first.
RANKS = ndtr(-_SCORES)
_MASS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
_PREVALENCES = expit(np.linspace(logit(1e-4), logit(0.97), 64))
_SLOPES = np.array([1.0, 1.5, 2.2, 3.2, 4.5, 7.0])
_SLOPE_PRIOR = np.array([0.05, 0.15, 0.3, 0.3, 0.15, 0.05])
_CEILINGS = np.array([0.6, 0.78, 0.9, 0.98])
_CEILING_PRIOR = np.array([0.04, 0.12, 0.3, 0.54])
_PREVALENCE_SD = 1.0
_MOST_SEEDS = 20.0


@dataclass(frozen=True)
class Calibration:
    """The probability that a candidate of each rank states the relation."""

    probability: np.ndarray  # At each of RANKS.
    prevalence: float
    ceiling: float
    cutoff: float  # The probability down to which the expected F1 is highest.

    def at(self, ranks: np.ndarray) -> np.ndarray:
        return np.interp(ranks, RANKS, self.probability)


@dataclass(frozen=True)
class RelationPrior:
    """What is assumed of a relation before its seeds and judgements are seen."""

    prevalence: float
    seed_noise: float  # The share of a true pair's mentions that do not state the relation.


@cache
def _curves() -> np.ndarray:
    """The probability by slope, prevalence and rank."""
    intercepts = np.linspace(-36, 16, 300)
    curves = []
    for slope in _SLOPES:
        prevalences = expit(slope * _SCORES + intercepts[:, None]) @ _MASS
        intercept = np.interp(logit(_PREVALENCES), logit(prevalences), intercepts)
        curves.append(expit(slope * _SCORES + intercept[:, None]))
    return np.array(curves)


def calibrate(
    expected: RelationPrior,
    seed_ranks: np.ndarray,
    seed_weights: np.ndarray,
    judged_ranks: np.ndarray,
    accepted: np.ndarray,
    right: np.ndarray,
) -> Calibration:
    """Ranks go from 0, the best, to 1. `right` is the confidence in each judged mention's arguments."""
    curves = _curves()
    posterior = (
        np.log(_SLOPE_PRIOR)[:, None]
        - ((logit(_PREVALENCES) - logit(expected.prevalence)) / _PREVALENCE_SD) ** 2 / 2
    )
    if seed_weights.sum():
        # Only the mean rank is used: a few seeds with one fixed pattern must not pass for the whole relation.
        density = (1 - expected.seed_noise) * curves * _MASS / _PREVALENCES[
            :, None
        ] + expected.seed_noise * _MASS
        mean = density @ RANKS
        shape = min(seed_weights.sum(), _MOST_SEEDS) * mean**2 / (density @ RANKS**2 - mean**2)
        # Winsorized, so that one mention with a broken parse does not set the level.
        worst = np.sort(seed_ranks)[-2] if len(seed_ranks) > 2 else 1
        seen = np.average(np.minimum(seed_ranks, worst), weights=seed_weights)
        posterior += np.log(shape) / 2 + shape * (np.log(seen / mean) - seen / mean + 1)
    places = np.minimum(np.searchsorted(RANKS, judged_ranks), len(RANKS) - 1)
    cases, counts = np.unique([places, right.round(1).clip(0.05), accepted], axis=1, return_counts=True)
    likely = np.multiply.outer(_CEILINGS, curves[..., cases[0].astype(int)]).clip(0.01) * cases[1]
    posterior = posterior + np.log(_CEILING_PRIOR)[:, None, None]
    posterior += np.log(np.where(cases[2], likely, 1 - likely)) @ counts
    posterior = np.exp(posterior - posterior.max())
    posterior /= posterior.sum()

    ceiling = posterior.sum(axis=(1, 2)) @ _CEILINGS
    probability = np.tensordot(np.tensordot(_CEILINGS, posterior, 1), curves, 2)
    posterior = posterior.sum(axis=0)
    f1 = 2 * np.cumsum(curves * _MASS, axis=2) / (np.cumsum(_MASS) + _PREVALENCES[:, None])
    best = np.tensordot(posterior, f1, 2).argmax()
    return Calibration(
        probability,
        float(expit(posterior.sum(axis=0) @ logit(_PREVALENCES))),
        float(ceiling),
        float(probability[best]),
    )


def best_f1(probability: np.ndarray, weight: np.ndarray, coverage: float = 1.0) -> float:
    """The highest F1 that a cut-off can be expected to give, if this share of the truth is listed."""
    order = np.argsort(-probability)
    hits = np.cumsum((probability * weight)[order])
    return float((2 * hits / (np.cumsum(weight[order]) + hits[-1] / coverage)).max())
