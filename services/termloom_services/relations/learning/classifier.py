"""Trains the default method's classifier: wording, the corpus's word on each argument, and calibration."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from termloom_services.arrays.logistic import fit_logistic
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.learning.calibration import RANKS, Calibration, Expectation, calibrate
from termloom_services.relations.learning.labels import Evidence
from termloom_services.relations.learning.regression import Labels, Pool
from termloom_services.relations.learning.rules import Classifier, Values

_FIRST_PREVALENCE, _PREVALENCE_RANGE = 0.15, (0.05, 0.6)
# Prior weights. A head or tail that stands next to everything says little, while a head, tail or pair that
# takes part in the relation elsewhere probably does so here.
_CONTEXT = np.array([-0.3, -0.3, 0.4, 0.4, 0.4])
_CONTEXT_SPREAD, _WORDING_SPREAD, _INTERCEPT_SPREAD = 0.25, 0.3, 2.0
_SELF_TRAINING_WEIGHT, _SHARPENING = 0.1, 2.0


@dataclass(frozen=True)
class Training:
    classifier: Classifier
    confidence: np.ndarray
    calibration: Calibration


def train(candidates: Candidates, pool: Pool, evidence: Evidence, expected: Expectation) -> Training:
    labels, judged, seeds = evidence.labels.take(pool.rows), evidence.judged, evidence.seeds
    held_out = _held_out_ranks(pool, evidence)

    def calibrated(judged_ranks: np.ndarray) -> Calibration:
        return calibrate(
            expected, held_out[seeds], evidence.labels.sampled[seeds], judged_ranks, evidence.accepted
        )

    prevalence = float(np.clip(calibrated(held_out[judged]).prevalence, *_PREVALENCE_RANGE))
    wording = pool.fit(labels, prevalence).scores(candidates.features, candidates.cues)
    context = _context(candidates, wording, evidence)
    unseen = pool.scores_at(wording[pool.rows], held_out[judged])
    trust = _context_weights(unseen, context[judged] - context.mean(axis=0), evidence.accepted)
    score = (wording + context @ trust)[pool.rows]
    judged_ranks = pool.ranks(score, unseen + context[judged] @ trust)
    calibration = calibrated(judged_ranks)

    # What the arguments say about the unlabelled candidates teaches wordings that no label shows.
    guess = expit(_SHARPENING * logit(calibration.at(pool.ranks(score, score)).clip(1e-4, 1 - 1e-4)))
    weight = _SELF_TRAINING_WEIGHT * len(pool.rows) * pool.share
    weight[labels.rows] = 0
    pool.add_common_columns()
    guessed = Labels(labels.sampled, labels.positive + weight * guess, labels.negative + weight * (1 - guess))
    if len(judged):
        # The ranks so far miss what self-training adds. These are flattered, since the guesses come from the
        # judgements. The truth lies between.
        taught = pool.fit(guessed.scaled(~np.isin(pool.rows, judged)), prevalence)
        score = taught.scores(candidates.features, candidates.cues) + context @ trust
        calibration = calibrated((judged_ranks + pool.ranks(score[pool.rows], score[judged])) / 2)
    weights = pool.fit(guessed, prevalence)
    wording = weights.scores(candidates.features, candidates.cues)
    score = wording + _context(candidates, wording, evidence) @ trust

    heads, tails, pairs = _known_arguments(candidates, _probability(wording, evidence), trust)
    knots = pool.scores_at(score[pool.rows], RANKS[::-1])
    classifier = Classifier(
        Values.nonzero(candidates.feature_keys, weights.features),
        weights.cues.tolist(),
        heads,
        tails,
        pairs,
        (knots - weights.intercept).tolist(),
        calibration.at(pool.ranks(score[pool.rows], knots)).tolist(),
    )
    return Training(classifier, calibration.at(pool.ranks(score[pool.rows], score)), calibration)


def _held_out_ranks(pool: Pool, evidence: Evidence) -> np.ndarray:
    """Where each seed and judged mention is ranked by a classifier that has not seen its pair."""
    labels, ranks = evidence.labels.take(pool.rows), np.zeros(len(evidence.fold))
    for fold in np.unique(evidence.fold[np.append(evidence.seeds, evidence.judged)]):
        out = evidence.fold[pool.rows] == fold
        scores = pool.scores(pool.fit(labels.scaled(~out), _FIRST_PREVALENCE))
        ranks[pool.rows[out]] = pool.ranks(scores, scores[out])
    return ranks


def _probability(wording: np.ndarray, evidence: Evidence) -> np.ndarray:
    probability = expit(wording)
    probability[evidence.judged] = evidence.accepted
    return probability


def _context(candidates: Candidates, wording: np.ndarray, evidence: Evidence) -> np.ndarray:
    probability = _probability(wording, evidence)
    sizes = (np.log(groups.sizes()) for groups in (candidates.heads, candidates.tails))
    return np.column_stack([*sizes, *(groups.support(probability) for groups in candidates.groups)])


def _known_arguments(candidates: Candidates, probability: np.ndarray, trust: np.ndarray) -> Iterator[Values]:
    """The context of each head, tail and pair, for a mention in new text."""
    for groups, for_size, for_support in zip(candidates.groups, (*trust[:2], 0), trust[2:], strict=True):
        values = np.zeros(len(groups.keys))
        support = groups.support(probability, own=True)
        values[groups.of_candidates] = for_size * np.log(groups.sizes()) + for_support * support
        yield Values.nonzero(groups.keys, values)


def _context_weights(wording: np.ndarray, context: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """Learned from judgements alone: people choose frequent pairs as seeds, which would mislead."""
    design = np.column_stack([np.ones(len(wording)), wording, context])
    prior = np.concatenate([[0, 1], _CONTEXT])
    precision = np.array([_INTERCEPT_SPREAD, _WORDING_SPREAD, *[_CONTEXT_SPREAD] * len(_CONTEXT)]) ** -2
    weights = fit_logistic(design, accepted, prior, precision)
    return weights[2:] / max(weights[1], 0.4)
