"""Logistic regression on candidates' sparse features, from positive and unlabelled data and from judgements.

Seeds show what the relation looks like and nothing about what it is not. They enter as a sample of its
mentions: the likelihood of each is its probability over the sum of everyone's.

A score says whether the sentence states the relation, given that both arguments are right. So the rejection
of a candidate with a doubtful argument says little against its wording.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit, logit

from termloom_services.relations.candidates.cues import CUE_PRIORS, CUE_WEIGHTS
from termloom_services.relations.candidates.features import FeatureKind, kind_of
from termloom_services.relations.candidates.index import Candidates

# The prior's standard deviation for the weight of each kind of feature.
_PRIOR_SD = {
    FeatureKind.HEAD_NGRAM: 1.9,
    FeatureKind.TAIL_NGRAM: 1.9,
    FeatureKind.PATTERN: 1.3,
    FeatureKind.PATH_SHAPE: 1.3,
    FeatureKind.PATH_WORD: 1.3,
    FeatureKind.PATH_ROLE: 1.3,
    FeatureKind.BETWEEN: 1.3,
    FeatureKind.BETWEEN_SHAPE: 1.3,
    FeatureKind.BETWEEN_WORD: 1.3,
    FeatureKind.WORD: 1.3,
    FeatureKind.LIST_GOVERNOR: 1.3,
    FeatureKind.PATH_STEP: 0.9,
    FeatureKind.ENDING: 0.9,
    FeatureKind.PREDICATE: 0.8,
    FeatureKind.NEIGHBOUR: 0.65,
    FeatureKind.ORDER: 0.65,
    FeatureKind.ARGUMENT_CLASS: 0.65,
    FeatureKind.GOVERNOR: 0.5,
    FeatureKind.SIBLING: 0.5,
    FeatureKind.NEARBY_WORD: 0.5,
    FeatureKind.MARKER: 0.65,
    FeatureKind.ADJACENT: 0.6,
    FeatureKind.WINDOW: 0.55,
    FeatureKind.ARGUMENT_SHAPE: 0.3,
    FeatureKind.ARGUMENT: 0.25,
}
# Standing in one list speaks against most relations, and for some.
_CUE_SD = np.array(
    [{"coordinated": 1.2, "crosses_and": 0.7}.get(name, 0.3) for name in CUE_PRIORS], np.float32
)
_PREVALENCE_PENALTY = 4.0
_SAMPLE_SIZE = 8_000
_ALIKE, _LEAST_ALIKE = (
    0.2,
    0.02,
)  # A mean cosine at which a side is fully selective, and the least share of it.


@dataclass(frozen=True)
class Labels:
    """How much each row counts as a seed (a sample of the true mentions), a positive and a negative."""

    sampled: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    rejected: np.ndarray  # bool: by a person, who may have meant an argument and not the wording.

    def take(self, rows: np.ndarray) -> "Labels":
        return Labels(self.sampled[rows], self.positive[rows], self.negative[rows], self.rejected[rows])

    def scaled(self, factor: np.ndarray) -> "Labels":
        return Labels(self.sampled * factor, self.positive * factor, self.negative * factor, self.rejected)

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.sampled + self.positive + self.negative)


@dataclass(frozen=True)
class Weights:
    """The coefficients of a fitted logistic regression."""

    features: np.ndarray
    cues: np.ndarray
    intercept: float

    def scores(self, features: csr_array, cues: np.ndarray) -> np.ndarray:
        return (features @ self.features + cues @ self.cues).astype(float) + self.intercept


class TrainingSample:
    """The candidates that training looks at: the labelled, those most like them and a sample of the rest."""

    def __init__(self, candidates: Candidates, labels: Labels) -> None:
        self._candidates = candidates
        prior_sd = np.array([_PRIOR_SD[kind] for kind in FeatureKind], np.float32)
        kind = kind_of(candidates.feature_keys)
        for ngram in (FeatureKind.HEAD_NGRAM, FeatureKind.TAIL_NGRAM):
            prior_sd[ngram] *= _selectivity(candidates, labels, np.flatnonzero(kind == ngram))
        self._prior_sd = prior_sd[kind]
        self.rows, share = self._choose(labels)
        self.argument_confidence = candidates.argument_confidence[self.rows].astype(float)
        # Of the candidates whose arguments are right.
        self.share = share * self.argument_confidence / (share @ self.argument_confidence)
        self._features, self._cues = candidates.features[self.rows], candidates.cues[self.rows]
        self._usual_cues = (self.share @ self._cues).astype(np.float32)
        self._offset = ((self._cues - self._usual_cues) @ CUE_WEIGHTS).astype(float)
        self.use_columns(candidates.features[labels.rows].indices)

    def _choose(self, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
        """The rows, and the share of all candidates that each stands for."""
        features, size = self._candidates.features, len(self._candidates)
        if size <= _SAMPLE_SIZE + len(labels.rows):
            return np.arange(size), np.full(size, 1 / size)
        typical = (labels.sampled + labels.positive)[labels.rows] @ features[labels.rows]
        idf = np.log(size / np.bincount(features.indices, minlength=len(typical)))
        likeness = features @ (np.sqrt(typical) * idf * self._prior_sd**2).astype(np.float32)
        likeness *= self._candidates.argument_confidence
        certain = np.union1d(labels.rows, np.argpartition(-likeness, _SAMPLE_SIZE // 3)[: _SAMPLE_SIZE // 3])
        rest = np.delete(np.arange(size), certain)
        drawn = np.sort(
            np.random.default_rng(0).choice(rest, _SAMPLE_SIZE - _SAMPLE_SIZE // 3, replace=False)
        )
        share = np.repeat([1, len(rest) / len(drawn)], [len(certain), len(drawn)]) / size
        return np.append(certain, drawn), share

    def use_columns(self, columns: np.ndarray) -> None:
        """Only these features get a weight."""
        self._columns = np.unique(columns)
        self._matrix = self._scaled(self._features[:, self._columns], self._cues, self._columns)

    def add_common_columns(self) -> None:
        self.use_columns(np.append(self._columns, np.flatnonzero(np.bincount(self._features.indices) > 2)))

    def vectors(self, rows: np.ndarray) -> csr_array:
        """Any candidates, scaled so that their dot products are the prior covariance of their scores."""
        return self._scaled(
            self._candidates.features[rows], self._candidates.cues[rows], np.arange(len(self._prior_sd))
        )

    def _scaled(self, features: csr_array, cues: np.ndarray, columns: np.ndarray) -> csr_array:
        features.data *= self._prior_sd[columns][features.indices]
        return hstack([csr_array((cues - self._usual_cues) * _CUE_SD), features], format="csr")

    def fit(self, labels: Labels, prevalence: float) -> Weights:
        """`labels` are for the sample's rows. The mean probability is held near `prevalence`."""
        found, intercept = _fit(
            self._matrix, self._offset, self.share, self.argument_confidence, labels, prevalence
        )
        cues = (CUE_WEIGHTS + found[: len(CUE_WEIGHTS)] * _CUE_SD).astype(np.float32)
        features = np.zeros(len(self._prior_sd), np.float32)
        features[self._columns] = found[len(CUE_WEIGHTS) :] * self._prior_sd[self._columns]
        return Weights(features, cues, intercept - float(self._usual_cues @ cues))

    def scores(self, weights: Weights) -> np.ndarray:
        return weights.scores(self._features, self._cues)

    def ranks(self, scores: np.ndarray, of: np.ndarray) -> np.ndarray:
        """The share of candidates that score higher, given the `scores` of the sample's rows."""
        return np.interp(of, *self._knots(scores))

    def scores_at(self, scores: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        distinct, known = self._knots(scores)
        return np.interp(-ranks, -known, distinct)

    def _knots(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distinct, place = np.unique(scores, return_inverse=True)
        share = np.bincount(place, self.share)
        return distinct, 1 - np.cumsum(share) + share / 2


def _selectivity(candidates: Candidates, labels: Labels, columns: np.ndarray) -> float:
    """From 0 to 1: how far a side takes only certain words, as "strike" and "walkout" among all events.

    It shows in true pairs that are more alike on that side than candidates at large. Otherwise a word that
    happens to be in a seed would count for the relation wherever it stands.
    """
    true = np.flatnonzero(labels.sampled + labels.positive)
    true = true[np.unique(candidates.pairs.of_candidates[true], return_index=True)[1]]
    spaced = np.arange(0, len(candidates), len(candidates) // _SAMPLE_SIZE + 1)
    own, usual = (candidates.features[rows][:, columns] for rows in (true, spaced))
    total, count = own.sum(axis=0), max(len(true), 2)
    alike = (total @ total - own.power(2).sum()) / (count - 1) - total @ usual.sum(axis=0) / len(spaced)
    # On a side of names, what looks like a common word is mostly a name too.
    common = np.mean(np.diff(usual.indptr) > 0)
    return float(common**2 * np.sqrt(np.clip(alike / count / _ALIKE, _LEAST_ALIKE, 1)))


def _fit(
    matrix: csr_array,
    offset: np.ndarray,
    share: np.ndarray,
    argument_confidence: np.ndarray,
    labels: Labels,
    prevalence: float,
) -> tuple[np.ndarray, float]:
    """Weights, with a standard normal prior, and the intercept."""
    rows = labels.rows
    sampled = labels.sampled.sum()
    positive = (labels.sampled + labels.positive)[rows]
    negative, right = labels.negative[rows], np.where(labels.rejected[rows], argument_confidence[rows], 1)
    transposed = matrix.T

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = point[1:]
        probability = expit(np.clip(matrix @ weights.astype(np.float32) + offset + point[0], -30, 30))
        mean, labelled = probability @ share, probability[rows]
        excess = logit(mean) - logit(prevalence)
        value = sampled * np.log(mean) - positive @ np.log(labelled) - negative @ np.log1p(-right * labelled)
        value += (weights @ weights + _PREVALENCE_PENALTY * excess**2) / 2
        slope = probability * (1 - probability) * share / mean
        slope *= sampled + _PREVALENCE_PENALTY * excess / (1 - mean)
        slope[rows] += (negative * right * labelled / (1 - right * labelled) - positive) * (1 - labelled)
        return value, np.concatenate([[slope.sum()], transposed @ slope.astype(np.float32) + weights])

    start = np.zeros(matrix.shape[1] + 1)
    start[0] = logit(prevalence)
    options = {"maxiter": 50, "ftol": 1e-4, "maxcor": 6}
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    return found[1:], float(found[0])
