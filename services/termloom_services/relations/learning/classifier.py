"""Trains the default method's classifier.

A candidate's score has a textual part, from the features of its own sentence, and a context, from what the
rest of the corpus says of its arguments and from their other partners in the sentence.
One round of self-training follows, and then calibration.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from termloom_services.arrays.logistic import fit_logistic
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.learning.attestation import attested_features, tempered
from termloom_services.relations.learning.calibration import RANKS, Calibration, RelationPrior, calibrate
from termloom_services.relations.learning.labels import LabelledCandidates
from termloom_services.relations.learning.regression import TrainingSample
from termloom_services.relations.learning.rules import Classifier, KeyedValues, margins

_FIRST_PREVALENCE, _PREVALENCE_RANGE = 0.15, (0.02, 0.6)
# Prior weights. A head or tail that stands next to everything says little, while a head, tail or pair that
# takes part in the relation elsewhere probably does so here. And an argument's partners in a sentence
# compete for it.
_CONTEXT = np.array([-0.3, -0.3, 0.4, 0.4, 0.4, 0.2, 0.2])
_CONTEXT_SD, _TEXTUAL_SD, _INTERCEPT_SD = 0.6, 0.3, 2.0
_COMPETING = (0.15, 0.3)  # The prevalences between which that ends.
_SELF_TRAINING_WEIGHT, _SHARPENING = 0.1, 2.0


@dataclass(frozen=True)
class TrainedClassifier:
    """A classifier, with its confidence in each candidate that it was trained on."""

    classifier: Classifier
    confidence: np.ndarray
    learnable: np.ndarray  # Without the doubt that no better ranking would remove.
    calibration: Calibration


def train(
    candidates: Candidates, sample: TrainingSample, labelled: LabelledCandidates, expected: RelationPrior
) -> TrainedClassifier:
    labels, judged, seed_rows = labelled.labels.take(sample.rows), labelled.judged, labelled.seed_rows
    held_out, right = _held_out_ranks(sample, labelled), candidates.argument_confidence[judged]

    def calibrated(judged_ranks: np.ndarray) -> Calibration:
        return calibrate(
            expected,
            held_out[seed_rows],
            labelled.labels.sampled[seed_rows],
            judged_ranks,
            labelled.accepted,
            right,
        )

    prevalence = float(np.clip(calibrated(held_out[judged]).prevalence, *_PREVALENCE_RANGE))
    textual = sample.fit(labels, prevalence).scores(candidates.features, candidates.cues)
    context = _context(candidates, textual, labelled)
    unseen = sample.scores_at(textual[sample.rows], held_out[judged])
    context_weights = _fit_context(unseen, context[judged] - context.mean(axis=0), labelled.accepted, right)
    # Where many candidates are true, an argument has several true partners.
    context_weights[5:] *= np.interp(prevalence, _COMPETING, (1, 0))
    score = (textual + context @ context_weights)[sample.rows]
    judged_ranks = sample.ranks(score, unseen + context[judged] @ context_weights)
    calibration = calibrated(judged_ranks)

    # What the arguments say about the unlabelled candidates teaches patterns that no label shows.
    pseudo_label = expit(
        _SHARPENING
        * logit((calibration.at(sample.ranks(score, score)) / calibration.ceiling).clip(1e-4, 1 - 1e-4))
    )
    weight = _SELF_TRAINING_WEIGHT * len(sample.rows) * sample.share
    weight[labels.rows] = 0
    sample.add_common_columns()
    pseudo_labelled = replace(
        labels,
        positive=labels.positive + weight * pseudo_label,
        negative=labels.negative + weight * (1 - pseudo_label),
    )
    if len(judged):
        # The ranks so far miss what self-training adds. These are flattered, since the guesses come from the
        # judgements. The truth lies between.
        self_trained = sample.fit(pseudo_labelled.scaled(~np.isin(sample.rows, judged)), prevalence)
        score = self_trained.scores(candidates.features, candidates.cues) + context @ context_weights
        calibration = calibrated((judged_ranks + sample.ranks(score[sample.rows], score[judged])) / 2)
    weights = sample.fit(pseudo_labelled, prevalence)
    textual = weights.scores(candidates.features, candidates.cues)
    score = textual + _context(candidates, textual, labelled) @ context_weights

    heads, tails, pairs = _known_arguments(candidates, _probability(textual, labelled), context_weights)
    knots = sample.scores_at(score[sample.rows], RANKS[::-1])
    attested = attested_features(candidates, labelled.labels)
    classifier = Classifier(
        KeyedValues.nonzero(candidates.feature_keys, weights.features),
        weights.cues.tolist(),
        heads,
        tails,
        pairs,
        (knots - weights.intercept).tolist(),
        calibration.at(sample.ranks(score[sample.rows], knots)).tolist(),
        KeyedValues.nonzero(candidates.feature_keys, attested),
        context_weights[5:].tolist(),
    )
    confidence = calibration.at(sample.ranks(score[sample.rows], score))
    return TrainedClassifier(
        classifier, tempered(confidence, candidates, attested), confidence / calibration.ceiling, calibration
    )


def _held_out_ranks(sample: TrainingSample, labelled: LabelledCandidates) -> np.ndarray:
    """Where each seed and judged mention is ranked by a classifier that has not seen its pair."""
    labels, ranks = labelled.labels.take(sample.rows), np.zeros(len(labelled.fold))
    for fold in np.unique(labelled.fold[np.append(labelled.seed_rows, labelled.judged)]):
        out = labelled.fold[sample.rows] == fold
        scores = sample.scores(sample.fit(labels.scaled(~out), _FIRST_PREVALENCE))
        ranks[sample.rows[out]] = sample.ranks(scores, scores[out])
    return ranks


def _probability(textual: np.ndarray, labelled: LabelledCandidates) -> np.ndarray:
    probability = expit(textual)
    probability[labelled.judged] = labelled.accepted
    return probability


def _context(candidates: Candidates, textual: np.ndarray, labelled: LabelledCandidates) -> np.ndarray:
    probability = _probability(textual, labelled)
    sizes = (np.log(groups.sizes()) for groups in (candidates.heads, candidates.tails))
    supports = (groups.support(probability) for groups in candidates.groups)
    return np.column_stack([*sizes, *supports, margins(candidates, textual)])


def _known_arguments(
    candidates: Candidates, probability: np.ndarray, context_weights: np.ndarray
) -> Iterator[KeyedValues]:
    """The context of each head, tail and pair, for a mention in new text."""
    for groups, for_size, for_support in zip(
        candidates.groups, (*context_weights[:2], 0), context_weights[2:5], strict=True
    ):
        values = np.zeros(len(groups.keys))
        support = groups.support(probability, own=True)
        values[groups.of_candidates] = for_size * np.log(groups.sizes()) + for_support * support
        yield KeyedValues.nonzero(groups.keys, values)


def _fit_context(
    textual: np.ndarray, context: np.ndarray, accepted: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Learned from judgements alone: people choose frequent pairs as seeds, which would mislead."""
    design = np.column_stack([np.ones(len(textual)), textual, context, np.log(right)])
    prior = np.concatenate([[0, 1], _CONTEXT, [1.5]])
    precision = np.array([_INTERCEPT_SD, _TEXTUAL_SD, *[_CONTEXT_SD] * len(_CONTEXT), 0.5]) ** -2
    weights = fit_logistic(design, accepted, prior, precision)
    return weights[2:-1] / max(weights[1], 0.4)
