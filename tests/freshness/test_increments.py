"""Taggers and relations follow a corpus of several segments by the segments that have changed."""

from collections import Counter

import pytest
from sqlalchemy import func, select

from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.jobs import JobRecord
from tests.leftovers import files_holding
from tests.sample import DRUGS, SELLERS, reports

NEW = "The dealer sold zorblaxine in Boston. The gang sold qzxfoam acid (QFA). The dealer sold QFA."
EARLIER = "The gang sold QFA in Denver."


@pytest.fixture
def grown(api, monkeypatch):
    """Three segments, with the open set `drugs` and relations over it and over any terms."""
    api.backends.settings.segment_tokens = 500
    monkeypatch.setattr("termloom_services.relations.scope.SEARCHED_WHOLE", 10)
    more = list(reports(80))[40:]
    for documents in (more[:20], [*more[20:], {"id": "earlier", "text": EARLIER}]):
        api.upload(documents)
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
        return Counter(session.scalars(select(Artifact.kind)))


def parts_built_by(api, change):
    with api.backends.database.read() as session:
        last = session.scalar(select(func.max(JobRecord.number)))
    change()
    api.settle()
    with api.backends.database.read() as session:
        jobs = session.scalars(select(JobRecord).where(JobRecord.number > last)).all()
    assert {job.state for job in jobs} == {"succeeded"}
    return Counter(job.params["part"]["name"] for job in jobs if job.kind == "part")


def mentioned(api):
    api.call("GET", "sets/drugs/mentions/export")
    api.settle()
    return {(one["document"], one["text"]) for one in api.get("sets/drugs/mentions?limit=1000")["items"]}


def related(api, name):
    found = api.get(f"relations/{name}/mentions?limit=1000")["items"]
    return {(one["document"], one["tail"]["text"]) for one in found}


def test_only_a_new_segment_is_searched_and_a_deleted_one_leaves_nothing(grown, tmp_path):
    before, kinds = (mentioned(grown), related(grown, "sells"), related(grown, "any")), stored(grown)
    assert (kinds["tagger"], kinds["tagged"], kinds["stems"], kinds["candidates"]) == (1, 3, 3, 2)

    built = parts_built_by(grown, lambda: (grown.upload([{"id": "new", "text": NEW}]), grown.build()))
    assert built == {"tagged": 1, "sentences": 2, "stems": 1, "pairs": 2}
    for earlier, now in zip(
        before, (mentioned(grown), related(grown, "sells"), related(grown, "any")), strict=True
    ):
        assert now > earlier and ("new", "zorblaxine") in now
    assert files_holding(tmp_path, "qzxfoam")

    assert not parts_built_by(grown, lambda: grown.run("DELETE", "documents/new"))
    assert (mentioned(grown), related(grown, "sells"), related(grown, "any")) == before
    assert not files_holding(tmp_path, "qzxfoam")
    assert all(stored(grown)[kind] == kinds[kind] for kind in ("tagged", "sides", "stems", "pairs"))

    for name in ("relations/sells", "relations/any", "sets/drugs"):
        grown.call("DELETE", name)
    grown.settle()
    assert not {"tagger", "tagged", "sides", "sentences", "stems", "pairs", "candidates"} & set(stored(grown))
