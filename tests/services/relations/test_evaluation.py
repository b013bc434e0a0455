import json

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.analysis.shards import analyse
from termloom_services.evaluation.relation_gold import read_gold
from termloom_services.evaluation.relations import Learned, evaluate_relation
from termloom_services.export.relations import relation_export
from termloom_shared.errors import InvalidInput
from tests.services.analysed import analyzer_for

seeded = settings(derandomize=True, max_examples=60, deadline=None)

BRAT = "T1\tFirm 0 4\tAcme\r\nT2\tGood 10 13;18 22\tbig nuts\r\nT3\tSell 5 9\tsold\r\n#1\tNote T1\tx\r\n"


def lines(*rows):
    return "\n\n".join(map(json.dumps, rows)).encode()


def test_each_gold_layout_gives_the_same_relation():
    spans = [{"start": 0, "end": 4}, {"start": 10, "end": 18}]
    annotated = {
        "id": "a.txt",
        "text": "Acme sold big nuts",
        "entities": spans,
        "relations": [{"type": "Sell", "head": 0, "tail": 1}],
    }
    for file in [
        ("gold.jsonl", lines(annotated)),
        (
            "gold.jsonl",
            lines({"document": "a.txt", "type": "Sell", "head": "Acme", "tail": {"text": "big nuts"}}),
        ),
        ("a.ann", f"{BRAT}R1\tSell Arg2:T2 Arg1:T1\t\r\n".encode("utf-16")),
        ("a.ann", f"{BRAT}E1\tSell:T3 Seller:T1 Goods:T2\n".encode()),
    ]:
        assert read_gold([file])["a.txt"].relations == [("Sell", "Acme", "big nuts")]


json_values = st.recursive(
    st.none() | st.integers(-2, 2) | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "text", "entities", "relations", "head", "tail", "start", "end"]), inner
        )
    ),
)


@seeded
@given(json_values, st.text("TRE1 \t\n:Arg", max_size=40))
def test_broken_gold_is_refused_with_a_reason(row, standoff):
    for file in (("gold.jsonl", lines(row)), ("a.ann", standoff.encode())):
        try:
            assert any(document.relations for document in read_gold([file]).values())
        except InvalidInput as error:
            assert error.code == "invalid_gold"


@seeded
@given(st.text(min_size=1), st.text())
def test_any_text_survives_turtle(head, sentence):
    row = {"head": head, "tail": "y", "assertion": "uncertain", "sentence": sentence, "confidence": 0.0001}
    graph = rdflib.Graph().parse(
        data=b"".join(relation_export([row], "pairs", "ttl", "c", "r").chunks), format="turtle"
    )
    assert {head, sentence} <= {str(value) for value in graph.objects()}


@pytest.mark.parametrize(("method", "swept"), [("default", "confidence"), ("embedding", "similarity")])
def test_scores_leave_out_what_the_user_gave(learned, method, swept):
    texts = [
        "Acme sold nuts.",
        "Acme sold bolts.",
        "Globex sold bolts.",
        "Globex sold nuts.",
        "Globex has gears.",
    ]
    relation = learned(
        texts, ["Acme", "Globex"], ["nuts", "bolts", "gears"], seed_verbs=["sell"], method=method
    )
    relation.judge({relation.mentions()[0]["id"]: True})
    rows = [
        ("0", "Acme", "nuts"),
        ("1", "ACME", "bolts"),
        ("4", "Globex", "gears"),
        ("gone", "Acme", "gears"),
    ]
    gold = lines(
        *({"document": d, "head": h, "tail": t, "type": "sell"} for d, h, t in rows),
        {"id": "2", "relations": []},
    )
    stored = Learned(relation.definition, relation.candidates, relation.outcome)

    def evaluate(data, kind=None):
        return evaluate_relation(
            relation.model,
            stored,
            read_gold([("g", data)]),
            lambda table: analyse(analyzer_for(), table),
            kind,
        )

    result = evaluate(gold)
    assert [result[name] for name in ("precision", "recall", "not_scored", "missing_documents")] == [
        0.5,
        0.5,
        1,
        1,
    ]
    assert (result["missed"], result["wrong"], result["swept"]) == (
        [("4", "globex", "gears")],
        [("2", "globex", "bolts")],
        swept,
    )
    with pytest.raises(InvalidInput, match="types sell"):
        evaluate(gold, "buy")
