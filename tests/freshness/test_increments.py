"""Taggers and relations follow a corpus of several segments by the segments that have changed."""

from collections import Counter

import pytest
from sqlalchemy import select

from termloom_shared.records.artifacts import Artifact
from tests.leftovers import files_holding
from tests.sample import DRUGS, SELLERS, reports

NEW = "The dealer sold zorblaxine in Boston. The gang sold qzxfoam."
DEFINING = "Officers seized jqvine foam acid (JFA) in Miami."
KINDS = ("tagger", "tagged", "sides", "sentences", "stems", "pairs", "candidates")
USING = "The gang sold JFA in Denver."


@pytest.fixture
def grown(api, monkeypatch):
    """Two segments, with the open set `drugs` and relations over it and over any terms."""
    api.backends.settings.segment_tokens = 500
    monkeypatch.setattr("termloom_services.relations.scope.SEARCHED_WHOLE", 10)
    api.upload([{"id": "defining", "text": DEFINING}])
    api.build()
    api.upload([*list(reports(80))[40:], {"id": "using", "text": USING}])
    api.build()
    api.call("PUT", "sets/sellers", {"members": SELLERS})
    api.call("PUT", "sets/drugs", {"members": [*DRUGS[:5], "zorblaxine"], "rejected": ["van"], "open": True})
    for name, sides in (("sells", {"head_set": "sellers", "tail_set": "drugs"}), ("any", {})):
        job = api.run("PUT", f"relations/{name}", {**sides, "seed_verbs": ["sold"]})
        assert job["state"] == "succeeded", job["error"]
    api.settle()
    return api


def stored(api):
    with api.backends.database.read() as session:
        return dict(session.execute(select(Artifact.id, Artifact.kind).where(Artifact.kind.in_(KINDS))).all())


def mentioned(api):
    api.call("GET", "sets/drugs/mentions/export")
    api.settle()
    return {(one["document"], one["text"]) for one in api.get("sets/drugs/mentions?limit=1000")["items"]}


def related(api, name):
    found = api.get(f"relations/{name}/mentions?limit=1000")["items"]
    return {(one["document"], one["tail"]["text"]) for one in found}


def results(api):
    return mentioned(api), related(api, "sells"), related(api, "any")


def test_only_a_new_segment_is_searched_and_a_deleted_one_leaves_nothing(grown, tmp_path):
    before, first = results(grown), stored(grown)
    assert [Counter(first.values())[kind] for kind in ("tagger", "tagged", "stems")] == [1, 2, 2]

    def made_since():
        return Counter(kind for one, kind in stored(grown).items() if one not in first)

    grown.upload([{"id": "new", "text": NEW}])
    grown.build()
    for earlier, now in zip(before, results(grown), strict=True):
        assert now > earlier and ("new", "zorblaxine") in now
    assert made_since() == {"tagged": 1, "sentences": 1, "stems": 1, "pairs": 2, "candidates": 2}
    assert files_holding(tmp_path, "qzxfoam")

    grown.run("DELETE", "documents/new")
    grown.settle()
    assert results(grown) == before and made_since() == {"candidates": 2}
    assert len(stored(grown)) == len(first) and not files_holding(tmp_path, "qzxfoam")

    def member():
        found = grown.get("relations/any/mentions?limit=1000")["items"]
        return next(one["tail"]["member"] for one in found if one["tail"]["text"] == "JFA")

    assert member() == "jqvine foam acid"  # From the other segment.
    grown.run("DELETE", "documents/defining")
    grown.settle()
    assert member() == "JFA" and not files_holding(tmp_path, "jqvine")

    for name in ("relations/sells", "relations/any", "sets/drugs"):
        grown.call("DELETE", name)
    grown.settle()
    assert not stored(grown)
