"""A side that names no set learns what kind of thing stands on it."""

import random

import pytest

from bench.folder_model import FolderModel
from termloom_services.relations import kinds
from termloom_services.relations.pipeline import new_candidates
from tests.services.analysed import analysed
from tests.services.relations.test_learning import DRUGS, ILLS

PEOPLE = ["patient", "nurse", "doctor", "visitor", "surgeon", "porter"]
BYSTANDERS = ["The aspirin caused the nurse.", "The heparin caused the doctor."]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    generator, texts = random.Random(0), list(BYSTANDERS)
    for _ in range(40):
        drug, ill, (one, other) = generator.choice(DRUGS), generator.choice(ILLS), generator.sample(PEOPLE, 2)
        texts += [
            f"The {drug} caused {ill}.",
            f"The {one} called the {other}.",
            f"A {one} suffered from {ill}.",
        ]
        texts.append(f"The {other} took a dose of {drug} to the {one}.")
    return FolderModel(tmp_path_factory.mktemp("kinds"), analysed(texts), {"quick": True})


@pytest.fixture
def causes(learned, model, monkeypatch):
    monkeypatch.setattr(kinds, "_FEWEST_ARGUMENTS", 10)
    return learned(model, seed_verbs=["cause"])


def tails(relation, candidates=None):
    candidates = relation.outcome.kinds.weigh(candidates or relation.candidates)
    names = candidates.mentions.members.take(candidates.mentions.tail.member).to_pylist()
    return dict(zip(names, candidates.tail_confidence.tolist(), strict=True))


def test_a_bystander_is_doubted_though_it_has_the_wording(causes):
    found = tails(causes)
    assert min(found[ill] for ill in ILLS if ill in found) > 0.5
    assert max(found[one] for one in PEOPLE) < 0.3


def test_a_name_in_new_text_goes_by_the_corpus_or_its_head_noun(causes):
    texts = [
        f"The lithium caused {tail}." for tail in ("a young nurse", "chronic asthma", "gout", "the porter")
    ]
    found = tails(causes, new_candidates(analysed(texts), causes.model, causes.candidates))
    assert (
        max(found["young nurse"], found["porter"]) < 0.3 < 0.4 < min(found["chronic asthma"], found["gout"])
    )


def test_judgements_teach_the_kind_beyond_their_own_arguments(causes):
    before = tails(causes)
    asked = [
        one["id"]
        for one in causes.mentions(min_confidence=0)
        if one["sentence"] in BYSTANDERS and one["tail"]["text"] in PEOPLE
    ]
    after = tails(causes.judge(dict.fromkeys(asked, True)))
    assert after["nurse"] == 1 and after["surgeon"] > before["surgeon"]
    assert tails(causes.judge(dict.fromkeys(asked, False)))["nurse"] < before["nurse"]
