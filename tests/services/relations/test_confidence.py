"""What lowers a mention's confidence: doubtful arguments, an unknown wording and other relations."""

from dataclasses import replace

import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.relations.definition import Rival
from termloom_services.relations.learning.calibration import RelationPrior, calibrate
from termloom_services.relations.pipeline import apply, learn, new_candidates, prepare
from termloom_services.results.mentions import mention_id
from tests.services.analysed import analysed
from tests.services.relations.test_learning import DRUGS, ILLS, SEEDS, TRUTH, judge_questions


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("reports"), analysed(TRUTH))


def rows_with(relation, word):
    mentions = relation.candidates.mentions
    return np.flatnonzero(
        [word in text for text in mentions.sentences["text"].take(mentions.sentence).to_pylist()]
    )


def verdicts(relation, rows, accepted):
    return {mention_id(key): accepted for key in relation.candidates.mentions.id[rows].tolist()}


def doubting(candidates, rows, head, tail=1):
    doubted = np.isin(np.arange(len(candidates)), rows)
    head, tail = (np.where(doubted, value, 1).astype(np.float32) for value in (head, tail))
    return replace(candidates, head_confidence=head, tail_confidence=tail)


def test_confidence_includes_both_arguments_in_new_text_too(learned, model):
    relation = learned(model, DRUGS, ILLS, seed_verbs=["cause"])
    rows = rows_with(relation, "caused")
    scores = learn(doubting(relation.candidates, rows[0], 0.5, 0.4), relation.scope.seeds, {}).scores
    assert scores.confidence[rows[:2]] == pytest.approx([0.18, 0.9])
    fresh = new_candidates(analysed(["Codeine caused fever."]), model, relation.candidates)
    assert apply(doubting(fresh, 0, 0.5, 0.4), relation.outcome).confidence == pytest.approx([0.18])


def test_rejecting_doubtful_arguments_says_little_against_the_wording(learned, model):
    relation = learned(model, DRUGS, ILLS, seed_verbs=["cause"])
    rows = rows_with(relation, "caused")
    rejected = verdicts(relation, rows[1:7], False)
    outcomes = (
        learn(doubting(relation.candidates, rows[1:7], sure), relation.scope.seeds, rejected)
        for sure in (1, 0.2)
    )
    blamed, spared = (one.scores.confidence[rows[0]] for one in outcomes)
    assert blamed < 0.5 and spared > 0.8


def test_questions_pass_over_doubtful_arguments(learned, model):
    relation = learned(model, DRUGS, ILLS, seed_pairs=SEEDS)
    first = relation.outcome.scores.questions[:5]
    asked = learn(doubting(relation.candidates, first, 0.15), relation.scope.seeds, {}).scores.questions[:5]
    assert not set(asked) & set(first)


def test_a_wording_that_nothing_supports_is_not_sure(learned, model):
    relation = judge_questions(judge_questions(learned(model, DRUGS, ILLS, seed_pairs=SEEDS), 15), 15)
    texts = ["The aspirin caused headache.", "The aspirin relieved headache."]
    caused, relieved = apply(
        new_candidates(analysed(texts), model, relation.candidates), relation.outcome
    ).confidence
    assert caused > 0.9 and relieved <= 0.8


def test_wrong_ones_among_the_best_ranked_lower_the_highest_confidence():
    def highest(wrong):
        ranks, nothing = np.repeat([0.01, 0.3, 0.6], 20), np.zeros(0)
        accepted = (np.arange(60) >= wrong) & (np.arange(60) < 35)
        return calibrate(
            RelationPrior(0.3, 0.05), nothing, nothing, ranks, accepted, np.ones(60)
        ).probability[0]

    assert highest(0) > 0.95 and highest(6) < 0.85


def confidence_beside(relation, **rival):
    rivals = [Rival(replace(relation.definition, **{"seed_pairs": [], **rival}), {})]
    scope = prepare(relation.model, relation.definition, rivals=rivals)
    return learn(scope.candidates, scope.seeds, {}).scores.confidence


def test_another_relation_shows_what_this_one_is_not(learned, model):
    relation = learned(model, DRUGS, ILLS, seed_pairs=SEEDS)
    rows = rows_with(relation, "given")
    beside = confidence_beside(relation, seed_patterns=[relation.described(rows)[0]["pattern_id"]])
    assert beside[rows].mean() < 0.8 * relation.outcome.scores.confidence[rows].mean()


@pytest.mark.parametrize("seeds", [{"seed_pairs": SEEDS}, {"seed_verbs": ["trigger"]}])
def test_the_same_relation_under_another_name_does_no_harm(learned, model, seeds):
    relation = learned(model, DRUGS, ILLS, seed_pairs=SEEDS)
    assert confidence_beside(relation, **seeds) == pytest.approx(relation.outcome.scores.confidence)
