"""What an open side takes for a term, and that judged mentions outlast a change in that."""

import numpy as np
import pytest

from termloom_services.relations.candidates import arguments
from termloom_services.relations.candidates.arguments import Argument, Listed, find_arguments
from termloom_services.relations.candidates.compounds import split_compounds
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.mention_ids import locate_judged, mention_keys
from termloom_services.relations.pipeline import prepare
from termloom_services.results.relations import judged_subjects
from tests.services.analysed import analysed


@pytest.mark.parametrize(
    ("sentence", "analyzer", "expected"),
    [
        ("The new drug causes acute renal failure.", "spacy", ["new drug", "acute renal failure"]),
        ("We saw lithium-induced tremor.", "spacy", ["lithium", "tremor"]),
        ("It causes anxiety-like behavior in rats.", "spacy", ["anxiety-like behavior", "rats"]),
        ("The Microsoft engineer Jane Smith left.", "spacy", ["Microsoft", "engineer", "Jane Smith"]),
        ("The aspirin causes renal failure.", "plain", ["aspirin", "renal failure"]),
        ("In New York aspirin triggers asthma.", "plain", ["New York", "aspirin", "triggers", "asthma"]),
    ],
)
def test_any_term(sentence, analyzer, expected):
    text = analysed([sentence, sentence], analyzer=analyzer)
    copied, _ = split_compounds(text, np.array([1]))
    nothing = Listed(*np.zeros((6, 0), np.int64))
    found = find_arguments(
        Excerpt(copied, ["caus"], np.zeros(len(copied.tokens.form), bool)), nothing, Argument(any_term=True)
    )
    bounds = zip(copied.tokens.start[found.start], copied.tokens.end[found.end - 1], strict=True)
    assert [sentence[start:end] for start, end in bounds] == expected


def test_ids_are_those_that_the_first_release_stored():
    sentences, bounds = ["The aspirin caused asthma."] * 2, np.array([[4, 11, 19, 25]] * 2).T
    ids, content = mention_keys(["0", "0"], sentences, np.arange(2), bounds)
    assert [f"{key:016x}" for key in ids] == ["e0aeb23f94d71e93", "778603638958c92d"]
    assert content[0] == content[1]


@pytest.mark.parametrize("head", [["aspirin"], None])
def test_a_judged_mention_keeps_its_spans_when_terms_are_cut_otherwise(learned, monkeypatch, head):
    texts = ["It rained. After aspirin, more aspirin caused severe asthma.", "The aspirin caused mild fever."]
    chunks = arguments.noun_chunks
    with monkeypatch.context() as earlier:
        earlier.setattr(arguments, "noun_chunks", lambda *given: (chunks(*given)[1] - 1, chunks(*given)[1]))
        relation = learned(texts, head, seed_verbs=["cause"])
    assert relation.pairs() == [("aspirin", "asthma"), ("aspirin", "fever")]
    judged_id = relation.mentions()[0]["id"]
    shown = judged_subjects(relation.candidates.mentions, relation.outcome.scores, [judged_id])[judged_id]
    judged = [{**shown, "id": judged_id, "accepted": False}]
    gone = [{**judged[0], "document": "deleted"}, {**judged[0], "id": "0" * 16, "tail": "rash"}]
    assert locate_judged(relation.model.text, gone).size == 0

    scope = prepare(relation.model, relation.definition, judged + gone)
    relation.candidates, relation.scope = scope.candidates, scope
    assert relation.judge({}).pairs() == [("aspirin", "asthma"), ("aspirin", "mild fever")]
    assert relation.judge({judged_id: False}).outcome.scores.verdict.sum() == -1
    assert ("aspirin", "asthma") not in relation.pairs()
