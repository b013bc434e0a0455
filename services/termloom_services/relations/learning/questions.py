"""Active learning: chooses the mentions whose judgement would teach the classifier most."""

import numpy as np
from scipy.special import logit

from termloom_services.relations.learning.regression import TrainingSample
from termloom_services.results.mentions import MAX_QUESTIONS

_CONSIDERED, _REMEMBERED = 600, 300
_UNCERTAINTY_WIDTH = 1.5  # In log odds around even chances.
_LABEL_NOISE = 5.0
_SURE, _SURE_FOR_AN_AUDIT = 0.75, 100
AUDIT_EVERY = 20


def uncertainty(confidence: np.ndarray) -> np.ndarray:
    """1 at even chances, and near 0 where the classifier is sure."""
    return np.exp(-((logit(confidence.astype(float).clip(1e-4, 1 - 1e-4)) / _UNCERTAINTY_WIDTH) ** 2) / 2)


def best_questions(
    sample: TrainingSample,
    confidence: np.ndarray,
    right: np.ndarray,
    askable: np.ndarray,
    copies: np.ndarray,
    labelled: np.ndarray,
) -> np.ndarray:
    """Greedily, the one that most reduces the variance of the uncertain candidates' scores.

    That prefers common patterns to rare ones, and passes over what an earlier question already covers.
    `confidence` is in the wording and `right` in the arguments, of which a wrong one wastes the question.
    """
    generator = np.random.default_rng(0)
    rows = np.flatnonzero(askable)
    unsure = uncertainty(confidence[rows]) * np.sqrt(copies[rows]) * right[rows] ** 2
    chosen = np.argsort(generator.exponential(size=len(rows)) / unsure)[:_CONSIDERED]
    rows, size = rows[chosen], len(chosen)
    stands_for = np.maximum(unsure[chosen], unsure.sum() / max(size, 1))
    wording, right = confidence[rows], right[rows]
    noise = 1 / np.maximum(right * wording * (1 - wording) ** 2 / (1 - right * wording + 1e-6), 1e-3)

    vectors = sample.vectors(np.append(rows, generator.permutation(labelled)[:_REMEMBERED]))
    prior = (vectors @ vectors.T).toarray()
    known = prior[size:, size:] + _LABEL_NOISE * np.eye(len(prior) - size)
    covariance = prior[:size, :size] - prior[:size, size:] @ np.linalg.solve(known, prior[size:, :size])
    covariance, stands_for = covariance.astype(np.float32), stands_for.astype(np.float32)
    asked: list[int] = []
    for _ in range(min(MAX_QUESTIONS, size)):
        variance = np.diag(covariance) + noise
        gain = np.square(covariance) @ stands_for / variance
        gain[asked] = -1
        asked.append(best := int(gain.argmax()))
        covariance -= np.outer(covariance[best], covariance[best] / np.float32(variance[best]))
    return rows[asked]


def audits(confidence: np.ndarray, askable: np.ndarray) -> np.ndarray:
    """Some of the sure mentions, at random: nothing else can show how often those are wrong."""
    sure = np.flatnonzero(askable & (confidence >= _SURE))
    return np.random.default_rng(0).permutation(sure)[
        : min(MAX_QUESTIONS // AUDIT_EVERY, len(sure) // _SURE_FOR_AN_AUDIT)
    ]


def interleaved(questions: np.ndarray, others: np.ndarray, first: int, every: int) -> np.ndarray:
    """With the `others` at regular places."""
    questions = questions[~np.isin(questions, others)]
    places = np.minimum(first + (every - 1) * np.arange(len(others)), len(questions))
    return np.insert(questions, places, others)[:MAX_QUESTIONS]
