"""A relation's judgements say how far its taggers' mentions reach, and vouch for their names."""

from dataclasses import replace

import numpy as np
import pytest

from termloom_services.corpus.matching import find
from termloom_services.corpus.word_indexing import index_words
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.index import index_candidates
from termloom_services.relations.corrections import learn_corrections
from termloom_services.results.tagged import Tagged
from tests.services.analysed import analysed
from tests.services.relations.test_arguments import opened

ILLS = ["rash", "fever", "asthma", "anemia", "nausea", "cough"]


def candidates_in(texts, names, rejected=()):
    """The tagger finds the names, each at 0.8."""
    text = analysed(texts)
    words, tail = index_words(text), opened("pain")
    found = find(words, names).longest()
    tagged = Tagged(
        **vars(replace(found, phrase=np.full(len(found), -1))), confidence=np.full(len(found), 0.8)
    )
    sides = Argument({"aspirin": []}), replace(tail, open_set=tail.open_set | {"rejected": list(rejected)})
    candidates = index_candidates(text, words, sides, [tagged])
    return candidates, candidates.mentions.members.take(candidates.mentions.tail.member).to_pylist()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The aspirin caused a severe rash.", ["rash", "severe rash"]),
        ("The aspirin caused a mild rash.", ["rash"]),
        ("The aspirin came from Davenport, Iowa.", ["Davenport", "Davenport, Iowa", "Iowa"]),
        ("The aspirin came from Ohio, Iowa and Utah.", ["Ohio", "Iowa", "Utah"]),
    ],
)
def test_a_longer_extent_is_offered_unless_the_set_has_rejected_it(sentence, expected):
    assert (
        candidates_in([sentence], ["rash", "Davenport", "Iowa", "Ohio", "Utah"], ["mild rash"])[1] == expected
    )


def test_judgements_choose_the_extent():
    candidates, names = candidates_in([f"The aspirin caused severe {ill}." for ill in ILLS], ILLS)
    verdict, longer = np.zeros(len(names), np.int8), np.char.startswith(names, "severe")

    def confidence():
        weighed = learn_corrections(candidates, verdict).weigh(candidates, verdict)
        return dict(zip(names, weighed.argument_confidence, strict=True))

    assert confidence()["cough"] > 0.7 > 0.2 > confidence()["severe cough"]
    verdict[np.flatnonzero(longer)[:2]] = 1
    probes = learn_corrections(candidates, verdict).probes(candidates, np.ones(len(names)), verdict)
    assert set(probes) == set(np.flatnonzero(longer)[2:])
    verdict[probes[:3]] = 1
    assert confidence()["severe cough"] > 0.7 > 0.4 > confidence()["cough"]
    assert confidence()["rash"] < 0.01


def test_rejections_say_less_of_the_extent_where_any_mention_is_often_wrong():
    texts = [f"The aspirin caused {degree}{ill}." for degree in ("severe ", "") for ill in ILLS]
    candidates, names = candidates_in(texts, ILLS)

    def longer_share(uncontested):
        verdict = np.where(
            candidates.tail_extent == 0, uncontested, -np.char.startswith(names, "severe").astype(int)
        )
        return learn_corrections(candidates, verdict).tail.longer[0]

    assert longer_share(-1) > 1.2 * longer_share(1)


def test_an_accepted_name_is_surer_elsewhere():
    candidates, _ = candidates_in(
        ["The aspirin caused gout.", "Gout followed aspirin or nausea."], ["gout", "nausea"]
    )
    verdict = np.array([1, 0, 0])
    weighed = learn_corrections(candidates, verdict).weigh(candidates, verdict)
    judged, again, other = weighed.tail_confidence
    assert again > 0.9 > other == judged
