import pytest
from sqlalchemy import select

from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.jobs import INTERACTIVE, JobRecord
from tests.freshness.conftest import add_results, causes
from tests.sample import CITIES, DRUGS

TEXT = "The dealer sold cocaine and heroin in Boston."


@pytest.fixture
def opened(api):
    """Built, with the open sets `drugs` and `cities`."""
    api.build()
    api.call("PUT", "sets/drugs", {"members": DRUGS[:5], "rejected": ["van", "powder"], "open": True})
    api.call("PUT", "sets/cities", {"members": CITIES[:4], "open": True})
    return api


def tagging(**more):
    return {"sets": ["drugs", "cities"], "documents": [{"text": TEXT}], **more}


def tag(api, **more):
    job = api.run("POST", "taggings", tagging(**more))
    assert job["state"] == "succeeded", job["error"]
    return job["result"]


def texts(result):
    return {(one["set"], one["text"]) for one in result["documents"][0]["mentions"]}


def stored(api, kind="tagger"):
    with api.backends.database.read() as session:
        return set(session.scalars(select(Artifact.id).filter_by(kind=kind)))


def test_taggers_learn_when_they_are_needed_and_only_if_an_input_has_moved(opened):
    opened.settle()
    assert not stored(opened)
    job = opened.call("POST", "taggings", tagging()).json
    opened.work(lambda row: row.queue == INTERACTIVE)
    with opened.backends.database.read() as session:
        parts = session.scalars(select(JobRecord).filter_by(parent_id=job["id"])).all()
    assert [one.queue for one in parts if one.params["part"]["name"] == "tagger"] == ["batch"] * 2
    opened.call("POST", "sets/drugs/judgements", {"accept": ["opium"]})  # It does not start the job over.
    opened.work(lambda row: row.root_id == job["id"])
    assert len(stored(opened)) == 2
    found = opened.get(f"/jobs/{job['id']}")["result"]
    assert texts(found) >= {("drugs", "cocaine"), ("drugs", "heroin"), ("cities", "Boston")}
    assert not found["warnings"]

    first = stored(opened)
    tag(opened)
    opened.settle()
    second = stored(opened)
    assert len(second) == 2 and not first & second

    opened.call("POST", "sets/drugs/judgements", {"reject": ["heroin"]})
    assert ("drugs", "heroin") not in texts(tag(opened, min_confidence=0))
    opened.settle()
    third = stored(opened)
    opened.call("POST", "sets/drugs/judgements", {"undecided": ["hours"]})
    opened.call("POST", "sets/cities/rename", {"name": "towns"})
    opened.call("PUT", "sets/opioids", {"members": ["fentanyl", "morphine"]})  # Kin is no rival.
    tag(opened, sets=["drugs"])
    assert stored(opened) == third

    opened.call("PATCH", "sets/drugs", {"open": False})
    opened.call("DELETE", "sets/towns")
    opened.settle()
    assert not stored(opened)


def test_an_open_set_without_a_tagger_finds_its_members_and_says_so(api):
    for name, members in (("drugs", DRUGS), ("cities", CITIES)):
        api.call("PUT", f"sets/{name}", {"members": members, "open": name == "drugs"})
    unbuilt = tag(api)
    api.build()
    for result, advice in ((unbuilt, "run a build"), (tag(api, language="de"), "translate")):
        [warning] = result["warnings"]
        assert (warning["source"], warning["code"]) == ("set drugs", "no_tagger")
        assert advice in warning["detail"] and len(texts(result)) == 3


def test_a_relation_takes_its_arguments_from_the_taggers(opened):
    fields = {"head_set": "drugs", "tail_set": "cities", "seed_pairs": [["cocaine", "Denver"]]}
    assert not opened.run("PUT", "relations/found", fields)["error"]
    assert len(stored(opened, "tagged")) == 2

    def heads():
        job = opened.run("POST", "relations/found/extractions", {"text": TEXT, "min_confidence": 0})
        return {one["head"]["text"] for one in job["result"]["mentions"]}

    assert heads() >= {"cocaine", "heroin"}
    opened.call("POST", "sets/drugs/judgements", {"reject": ["heroin", "cocaine"]})
    opened.settle()
    assert heads() & {"cocaine", "heroin"} == {"cocaine"}  # A seed.


def test_a_relation_over_an_open_set_follows_its_rivals(api):
    add_results(api)
    api.call("PUT", "sets/cities", {"members": CITIES[:2]})
    assert not causes(api.get("relations/sells"))
    for method, path, body, cause in (
        ("PATCH", "sets/drugs", {"open": True}, "tail_set"),
        ("POST", "sets/cities/judgements", {"accept": ["Miami"]}, "rivals"),
        ("DELETE", "sets/cities", None, "rivals"),
        ("PATCH", "sets/drugs", {"open": False}, "tail_set"),
    ):
        api.call(method, path, body)
        assert cause in causes(api.get("relations/sells"))
        api.settle()
        assert not causes(api.get("relations/sells"))
