"""The default method: trains a classifier, sets the cut-off and chooses the next questions."""

import numpy as np

from termloom_services.arrays.groups import best_of
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Verdicts
from termloom_services.relations.learning.calibration import RelationPrior, best_f1
from termloom_services.relations.learning.classifier import train
from termloom_services.relations.learning.labels import label_candidates
from termloom_services.relations.learning.questions import (
    AUDIT_EVERY,
    audits,
    best_questions,
    interleaved,
    uncertainty,
)
from termloom_services.relations.learning.regression import TrainingSample
from termloom_services.relations.learning.rivals import rival_probes
from termloom_services.relations.learning.rules import KeyedValues, MethodResult, Rules, judged_patterns
from termloom_services.relations.learning.seeds import Seeds
from termloom_services.results.mentions import Assertion

# Of what the candidates could hold, the share that a relation usually does. Sets are made for their
# relations; names of a type, or terms of a kind, meet for all sorts of reasons.
_BETWEEN_SETS = RelationPrior(0.26, 0.05)
_BETWEEN_SET_AND_KIND = RelationPrior(0.22, 0.05)
_BETWEEN_KINDS = RelationPrior(0.05, 0.3)
_BETWEEN_TYPES = RelationPrior(0.05, 0.4)
# How sure a mention is for its verb or pattern alone, and how many judgements that is worth.
_SEEDED, _PARAPHRASED, _PRIOR_JUDGEMENTS = 0.9, 0.7, 4
_ENOUGH_JUDGEMENTS = 10
_HIGHEST_CUTOFF = 0.5
# A pattern is worth judging if it is uncertain, not too rare, and says enough to be judged as a whole.
_FEW_MENTIONS, _UNLEXICALISED_WORTH = 3, 0.3


def learn(candidates: Candidates, seeds: Seeds, verdicts: Verdicts) -> MethodResult:
    mentions, clauses = candidates.mentions, candidates.clauses
    labelled = label_candidates(candidates, seeds, verdicts)
    sample = TrainingSample(candidates, labelled.labels)
    trained = train(candidates, sample, labelled, _relation_prior(candidates, seeds, verdicts))
    right = candidates.argument_confidence
    # Doubtful arguments lower the F1 that can be had, and the best cut-off with it. The less sure
    # those of true mentions are, the more mentions have no candidate at all.
    wording, weight = trained.confidence[sample.rows], sample.share
    coverage = float(np.average(sample.argument_confidence, weights=wording * weight))
    doubted = best_f1(wording * sample.argument_confidence, weight / sample.argument_confidence, coverage)
    cutoff = trained.calibration.cutoff * doubted / best_f1(wording, weight)
    cutoff = min(round(cutoff, 4), _HIGHEST_CUTOFF)

    # A verb shows one pattern and nothing about the others, so the classifier's guesses wait for judgements.
    guessing = len(seeds.pair_rows) == 0 and len(labelled.judged) < _ENOUGH_JUDGEMENTS
    ids = mentions.pattern_ids
    vouched = np.isin(ids, seeds.paraphrases) | (guessing & (verdicts.balance(mentions) > 0))
    prior = np.select([np.isin(ids, seeds.patterns), vouched], [_SEEDED, _PARAPHRASED])
    patterns = _updated(prior, mentions.pattern, verdicts, right) * (prior > 0)
    seeded = np.isin(clauses.key, seeds.clauses)
    [_, verbs] = _updated(np.array([0, _SEEDED]), seeded.astype(int), verdicts, right)
    opposites = np.setdiff1d(seeds.opposites, clauses.stem[verdicts.mention > 0])
    rules = Rules(
        cutoff,
        trained.classifier,
        ceiling=0.9 * cutoff if guessing else 1.0,
        opposites=KeyedValues(opposites, np.ones(len(opposites))),
        patterns=judged_patterns(mentions, verdicts, patterns),
        clauses=KeyedValues(seeds.clauses, np.full(len(seeds.clauses), verbs)),
    )
    confidence = rules.confidence(candidates, trained.confidence)
    # The user has said that each seed pair holds, so its likeliest mention is in the result.
    likeliest = seeds.pair_rows[
        best_of(seeds.pair_numbers, confidence[seeds.pair_rows] + verdicts.mention[seeds.pair_rows])
    ]
    likeliest = likeliest[verdicts.pattern[mentions.pattern[likeliest]] >= 0]
    confidence[likeliest] = np.maximum(confidence[likeliest], _HIGHEST_CUTOFF)

    askable = candidates.is_original & (mentions.assertion != Assertion.NEGATED)
    askable &= (verdicts.mention == 0) & (verdicts.pattern[mentions.pattern] == 0)
    fresh = askable & ~np.isin(np.arange(len(candidates)), seeds.pair_rows)
    wording = np.minimum(confidence / right, 1)
    # Where no rule has overruled the classifier, or only the wait for judgements has.
    classified = np.isclose(wording, trained.confidence, atol=1e-4) | (guessing & (wording < cutoff))
    unsure = np.where(classified, trained.learnable, wording)
    copies = np.bincount(candidates.original, minlength=len(candidates))
    questions = best_questions(
        sample, unsure, right, fresh if fresh.any() else askable, copies, labelled.labels.rows
    )
    questions = interleaved(questions, audits(confidence, fresh), 6, AUDIT_EVERY)
    questions = interleaved(
        questions, rival_probes(candidates, seeds.claims, verdicts, unsure * right, fresh), 3, 4
    )
    open_rows = (askable & ~seeds.stated(candidates)) * right
    uncertainties, counts = (
        np.bincount(mentions.pattern, v, len(ids)) for v in (uncertainty(unsure) * open_rows, open_rows)
    )
    worth = (
        uncertainties / (counts + _FEW_MENTIONS) * np.where(candidates.lexicalised, 1, _UNLEXICALISED_WORTH)
    )
    return MethodResult(rules, confidence, questions, worth)


def _relation_prior(candidates: Candidates, seeds: Seeds, verdicts: Verdicts) -> RelationPrior:
    mentions = candidates.mentions
    stated = (
        seeds.stated(candidates)
        | (np.isin(mentions.pattern_ids, seeds.paraphrases) | (verdicts.pattern > 0))[mentions.pattern]
    )
    typed, unnamed = (sum(bool(one[name]) for one in candidates.arguments) for name in ("types", "any_term"))
    usual = _BETWEEN_TYPES if typed else (_BETWEEN_SETS, _BETWEEN_SET_AND_KIND, _BETWEEN_KINDS)[unnamed]
    share = candidates.capacity * usual.prevalence / (1 if len(seeds.pair_rows) else 4)
    return RelationPrior(
        float(
            np.clip(max(1.5 * np.average(stated, weights=candidates.argument_confidence), share), 1e-3, 0.8)
        ),
        usual.seed_noise,
    )


def _updated(prior: np.ndarray, kind: np.ndarray, verdicts: Verdicts, right: np.ndarray) -> np.ndarray:
    """Each kind's share of true mentions where the arguments are right, given the judgements on them."""
    accepted = np.bincount(kind, verdicts.mention > 0, len(prior))
    blame = right * (1 - prior[kind]) / (1 - right * prior[kind])  # The chance that it was the wording.
    rejected = np.bincount(kind, (verdicts.mention < 0) * blame, len(prior))
    return (prior * _PRIOR_JUDGEMENTS + accepted) / (_PRIOR_JUDGEMENTS + accepted + rejected)
