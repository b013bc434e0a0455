"""A corpus of several segments, through the API: its builds spread, and it changes by increments."""

import pytest
from sqlalchemy import select

from termloom_shared.records.corpora import ModelPiece
from termloom_shared.records.jobs import JobRecord
from tests.leftovers import files_holding
from tests.sample import DRUGS, reports

NEW = {"id": "new", "text": "The dealer sold zorblaxine to the gang. Officers seized zorblaxine and cocaine."}


@pytest.fixture
def large(api):
    api.backends.settings.segment_tokens = 1500
    for batch in (1, 2):
        api.run("POST", "preprocessings", {})  # A shard that is analysed takes in no later upload.
        api.upload([row | {"id": f"{batch}-{row['id']}"} for row in reports(40, batch)])
    assert api.build()["model"]["increments"] == 0
    return api


def steps_and_pieces(api):
    with api.backends.database.read() as session:
        steps = session.scalars(select(JobRecord.id).filter_by(kind="step"))
        return set(steps), set(session.scalars(select(ModelPiece.artifact_id)))


def proposed(api):
    job = api.run("POST", "expansions", {"seeds": DRUGS[:2], "limit": 20})
    return {one["term"]: one["count"] for one in job["result"]["candidates"]}


def test_a_document_comes_and_goes_by_increments(large, tmp_path):
    steps, pieces = steps_and_pieces(large)
    assert len(steps) > 20
    large.upload([NEW])
    assert large.build()["model"]["increments"] == 1
    assert proposed(large)["zorblaxine"] == large.get("concordance?term=zorblaxine")["total"] == 2
    assert steps_and_pieces(large)[0] == steps and len(pieces & steps_and_pieces(large)[1]) > len(pieces) / 2

    large.run("POST", "deletions", {"ids": ["new", "1-report-1-3"]})
    assert "zorblaxine" not in proposed(large)
    large.settle()
    model = large.get("")["model"]["summary"]
    assert (model["increments"], model["documents"]) == (2, 119)
    assert "zorblaxine" not in proposed(large) and not files_holding(tmp_path, "zorblax")

    job = large.run("POST", "builds", {"dimensions": 8, "epochs": 1, "full": True})
    assert job["result"]["model"]["increments"] == 0 and "full" not in job["result"]["model"]["settings"]
    large.settle()
    assert pieces.isdisjoint(steps_and_pieces(large)[1])


def test_an_imported_model_goes_on_growing(large):
    archive, before = large.call("GET", "archive").data, proposed(large)
    large.call("DELETE", "")
    large.call("PUT", "", {})
    assert not large.run("POST", "archive?keep_model=true", data=archive)["result"]["rebuilt"]
    assert proposed(large) == before
    large.upload([NEW])
    assert large.build()["model"]["increments"] == 1
    assert "zorblaxine" in proposed(large)
