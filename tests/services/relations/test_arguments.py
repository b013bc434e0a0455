"""What stands on a side, what it is called, and that judged mentions outlast a change in that."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from termloom_services.corpus.matching import find
from termloom_services.corpus.word_indexing import index_words
from termloom_services.relations.candidates import unlisted
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.compounds import split_compounds
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.index import index_candidates
from termloom_services.relations.candidates.mention_ids import locate_judged, mention_keys
from termloom_services.relations.candidates.spans import ArgumentSpans, find_arguments
from termloom_services.relations.pipeline import new_candidates, prepare
from termloom_services.results.mentions import without_documents
from termloom_services.results.relations import judged_subjects
from termloom_services.results.tagged import Tagged
from termloom_services.sets.tagging.tagger import OpenSet
from tests.services.analysed import analysed


@pytest.mark.parametrize(
    ("sentence", "analyzer", "expected"),
    [
        ("The new drug causes acute renal failure.", "spacy", ["new drug", "acute renal failure"]),
        ("We saw lithium-induced tremor.", "spacy", ["lithium", "tremor"]),
        ("It causes anxiety-like behavior in rats.", "spacy", ["anxiety-like behavior", "rats"]),
        (
            "The Microsoft engineer Jane Smith left.",
            "spacy",
            ["Microsoft", "Microsoft engineer", "Jane Smith"],
        ),
        ("He has Parkinson's disease.", "spacy", ["Parkinson", "Parkinson's disease"]),
        ("We gave (+)-propranolol (5 mg/kg, i.p.) to rats.", "spacy", ["propranolol", "rats"]),
        ("We sold sustained-release tablets.", "spacy", ["sustained-release tablets"]),
        ("The aspirin causes renal failure.", "plain", ["aspirin", "renal failure"]),
        ("In New York aspirin triggers asthma.", "plain", ["New York", "aspirin", "triggers", "asthma"]),
    ],
)
def test_any_term(sentence, analyzer, expected):
    text = analysed([sentence, sentence], analyzer=analyzer)
    copied, _ = split_compounds(text, np.array([1]))
    nothing = ArgumentSpans.at(*np.zeros((3, 0), np.int64))
    found = find_arguments(Excerpt(copied, ["caus"]), nothing, Argument(any_term=True))
    bounds = zip(found.first_character, found.end_character, strict=True)
    assert [sentence[start:end] for start, end in bounds] == expected


def test_ids_are_those_that_the_first_release_stored():
    sentences, bounds = ["The aspirin caused asthma."] * 2, np.array([[4, 11, 19, 25]] * 2).T
    ids, content = mention_keys(["0", "0"], sentences, np.arange(2), bounds)
    assert [f"{key:016x}" for key in ids] == ["e0aeb23f94d71e93", "778603638958c92d"]
    assert content[0] == content[1]


@pytest.mark.parametrize("head", [["aspirin"], None])
def test_a_judged_mention_keeps_its_spans_when_terms_are_cut_otherwise(learned, monkeypatch, head):
    texts = ["It rained. After aspirin, more aspirin caused severe asthma.", "The aspirin caused mild fever."]
    chunks = unlisted.noun_chunks
    with monkeypatch.context() as earlier:
        earlier.setattr(unlisted, "noun_chunks", lambda *given: (chunks(*given)[1] - 1, chunks(*given)[1]))
        relation = learned(texts, head, seed_verbs=["cause"])
    assert relation.pairs() == [("aspirin", "asthma"), ("aspirin", "fever")]
    judged_id = relation.mentions()[0]["id"]
    shown = judged_subjects(relation.candidates.mentions, relation.outcome.scores, [judged_id])[judged_id]
    judged = [{**shown, "id": judged_id, "accepted": False}]
    gone = [{**judged[0], "document": "deleted"}, {**judged[0], "id": "0" * 16, "tail": "rash"}]
    assert locate_judged(relation.model.text, gone).size == 0

    scope = prepare(relation.model, relation.definition, judged + gone)
    relation.candidates, relation.scope = scope.candidates, scope
    assert relation.judge({judged_id: True}).pairs() == [("aspirin", "asthma"), ("aspirin", "mild fever")]
    assert relation.judge({judged_id: False}).outcome.scores.verdict.sum() == -1
    assert ("aspirin", "asthma") not in relation.pairs()


def opened(*members, **fields):
    open_set = OpenSet([{"term": member, "aliases": []} for member in members])
    return Argument({member: [] for member in members}, open_set=asdict(open_set), **fields)


def tagged_heads(sentence, guesses, head, **options):
    """The heads of "rash", with their confidence, where the tagger has made these guesses."""
    text = analysed([sentence], analyzer="plain")
    words = index_words(text)
    found = find(words, list(guesses))
    sure = np.array(list(guesses.values()))[found.phrase]
    tagged = Tagged(**vars(replace(found, phrase=np.full(len(found), -1))), confidence=sure)
    sides = head, Argument({"rash": []}, seeds=["rash"] * len(head.seeds))
    candidates = index_candidates(text, words, sides, [tagged], **options)
    heads = candidates.mentions.head
    names = [sentence[start:end] for start, end in zip(heads.start, heads.end, strict=True)]
    return dict(zip(names, candidates.head_confidence.tolist(), strict=True))


def test_an_open_set_stands_for_its_taggers_mentions():
    sentence = "Anti-nivolumab and aspirin lead to rash."
    guesses = {"nivolumab": 0.5, "aspirin": 0.75}
    assert tagged_heads(sentence, guesses, opened("aspirin", "lead")) == guesses


def test_a_doubtful_name_is_an_argument_where_the_members_are_names():
    sentence, guesses = "Both Zorvex and water lead to rash.", {"Zorvex": 0.05, "water": 0.05}
    assert tagged_heads(sentence, guesses, opened("aspirin", "heparin")) == {}
    [(name, confidence)] = tagged_heads(sentence, guesses, opened("Bayer", "Roche")).items()
    assert name == "Zorvex"
    assert 0.2 < confidence < 0.4


@pytest.mark.parametrize(
    ("guesses", "expected"),
    [
        ({}, {"lithium": 1}),
        ({"lithium salt": 0.75}, {"lithium": 1}),
        ({"oral lithium": 0.25}, {"lithium": 1}),
        ({"oral lithium": 0.75}, {"oral lithium": 0.75}),
    ],
)
def test_a_seed_pair_is_found_whatever_the_tagger_says(guesses, expected):
    head = opened("aspirin", seeds=["lithium"])
    assert tagged_heads("The oral lithium salt caused rash.", guesses, head) == expected


@pytest.mark.parametrize("guesses", [{}, {"lithium": 0.75}, {"oral lithium salt": 0.75}])
def test_a_judged_mention_keeps_its_spans_when_the_tagger_changes_its_mind(guesses):
    judged = [[0, 9, 21, 29, 33]]
    found = tagged_heads("The oral lithium salt caused rash.", guesses, opened("aspirin"), judged=judged)
    assert list(found) == ["lithium salt"]


ABBREVIATED = [
    "Doxorubicin (DOX) was given. DOX caused cardiotoxicity.",
    "We gave doxorubicin (Dox). Dox caused cardiotoxicity.",
    "Then DOX caused cardiotoxicity.",
    "The doxorubicin caused cardiotoxicity.",
    "We gave adriamycin (ADR). ADR caused cardiotoxicity.",
    "We saw an adverse drug reaction (ADR). The ADR caused cardiotoxicity.",
]


@pytest.mark.parametrize("head", [None, ["doxorubicin", "DOX", "Dox", "ADR"]])
def test_a_pair_has_one_row_for_its_abbreviations(learned, head):
    relation = learned(ABBREVIATED, head, ["cardiotoxicity"], seed_verbs=["cause"])
    members = [one["head"]["member"] for one in relation.mentions()]
    assert members == [*["doxorubicin"] * 4, "adriamycin", "adverse drug reaction"]
    assert len(relation.mentions(head="doxorubicin")) == 4
    assert [one["head"]["text"] for one in relation.mentions(head="ADR")] == ["ADR", "ADR"]

    fresh = new_candidates(analysed(["DOX caused cardiotoxicity."]), relation.model, relation.candidates)
    assert fresh.mentions.names(np.arange(1)) == [["doxorubicin", "cardiotoxicity"]]
    assert np.isin(fresh.pairs.keys, relation.candidates.pairs.keys).all()


def test_a_long_form_that_only_deleted_documents_have_names_no_row(learned):
    relation = learned(ABBREVIATED[0:3:2], None, ["cardiotoxicity"], seed_verbs=["cause"])
    left, _ = without_documents(relation.candidates.mentions, relation.outcome.scores, ["0"], set)
    assert left.names(np.arange(len(left))) == [["DOX", "cardiotoxicity"]]


def test_a_modifier_is_not_shared_with_the_conjunct_before_it(learned):
    texts = ["We saw patients with asthma and levodopa-induced tremor or nausea."]
    assert learned(texts, seed_verbs=["induce"]).pairs() == [("levodopa", "tremor"), ("levodopa", "nausea")]


@pytest.mark.parametrize(
    "sentence", ["Aspirin-induced asthma: a case report.", "We saw a case of asthma induced by aspirin."]
)
def test_a_subtitle_or_a_measure_is_no_argument(learned, sentence):
    assert [tail for _, tail in learned([sentence], seed_verbs=["induce"]).pairs()] == ["asthma"]


def test_the_wording_of_the_seed_pairs_holds_among_any_terms(learned):
    pairs = [["lithium", "tremor"], ["heparin", "anemia"], ["aspirin", "asthma"]]
    texts = [f"We saw {head}-induced {tail} in rats." for head, tail in pairs]
    sure = learned(texts, seed_pairs=pairs[:2]).mentions(min_confidence=0.8)
    assert [[one["head"]["text"], one["tail"]["text"]] for one in sure] == pairs


def test_a_short_form_whose_long_form_holds_the_whole_pair_joins_its_row(learned):
    texts = ["We saw heparin-induced thrombocytopenia (HIT). The heparin induced HIT."]
    found = learned(texts, seed_verbs=["induce"]).mentions()
    assert {one["tail"]["text"] for one in found} == {"thrombocytopenia", "HIT"}
    assert {one["tail"]["member"] for one in found} == {"thrombocytopenia"}
