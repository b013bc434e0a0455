"""Relations and thesauri follow their inputs."""

import pytest
from sqlalchemy import func, select, update

from termloom_shared.errors import DomainError
from termloom_shared.ledger.ledger import find_job
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.thesauri import ThesaurusRecord
from tests.freshness.conftest import causes
from tests.sample import SELLERS

PAIRS, EXPORT = "relations/sells/pairs?limit=1000", "relations/sells/export"


def tails(api):
    return {pair["tail"] for pair in api.get(PAIRS)["items"]}


def test_a_relation_follows_its_sets_and_says_so_meanwhile(built):
    before = tails(built)
    built.call("POST", "sets/drugs/judgements", {"reject": [gone := min(before)], "accept": ["Boston"]})
    for path in ("", "/pairs", "/mentions", "/patterns", "/questions"):
        assert built.get(f"relations/sells{path}")["stale"] == [
            {"cause": "tail_set", "detail": "Set drugs has changed."}
        ]
    refusal = built.call("GET", EXPORT)
    assert (refusal.status_code, refusal.json["code"], refusal.headers["Retry-After"]) == (
        503,
        "refreshing",
        "2",
    )
    built.work()  # Since somebody waits, the refresh is due.
    assert built.get(f"/jobs/{refusal.json['job']}")["state"] == "succeeded"
    assert (built.get(PAIRS)["stale"], gone in tails(built)) == ([], False)
    definition = {"head_set": "sellers", "tail_set": "drugs", "seed_verbs": ["sold"]}
    refreshed = built.call("GET", EXPORT).data
    built.run("PUT", "relations/afresh", definition)
    assert refreshed == built.call("GET", "relations/afresh/export").data


def test_a_burst_of_judgements_causes_one_refresh_and_leaves_nothing_behind(built):
    for number in range(100):
        built.call("POST", "sets/drugs/judgements", {"accept": [f"drug {number}"]})
    built.settle()
    assert [job["state"] for job in built.refreshes()] == ["succeeded"]
    with built.backends.database.read() as session:
        assert session.scalar(select(func.count()).where(Artifact.kind == "candidates")) == 1


def test_a_judgement_on_a_relation_passes_a_delayed_refresh(built):
    built.call("POST", "sets/drugs/judgements", {"accept": ["Boston"]})
    question = built.get("relations/sells/questions")["items"][0]
    result = built.run("POST", "relations/sells/judgements", {"accept": [question["id"]]})["result"]
    assert (result["judgements"]["accepted"], causes(result)) == (1, ["tail_set"])


def test_a_cancelled_relearning_is_caught_up_with(built):
    mention = built.get("relations/sells/mentions")["items"][0]["id"]
    job = built.call("POST", "relations/sells/judgements", {"reject": [mention]}).json
    built.call("POST", f"/jobs/{job['id']}/cancel")
    assert causes(built.get("relations/sells")) == ["judgements"]
    built.settle()
    assert mention not in [one["id"] for one in built.get("relations/sells/mentions?limit=1000")["items"]]


def test_a_job_waits_for_the_relation_that_it_applies(built):
    built.call("POST", "sets/drugs/judgements", {"accept": ["zorblax"]})
    job = built.run("POST", "relations/sells/extractions", {"text": "The dealer sold zorblax in Boston."})
    assert (job["state"], job["progress"]["stage"]) == ("running", "updating results")
    built.work()
    assert [one["tail"]["text"] for one in built.get(f"/jobs/{job['id']}")["result"]["mentions"]] == [
        "zorblax"
    ]


def test_a_relation_without_seeds_is_withdrawn_and_comes_back(built):
    before = tails(built)
    built.call("POST", "sets/sellers/judgements", {"reject": SELLERS, "accept": ["nobody"]})
    built.settle()
    relation = built.get("relations/sells")
    assert (relation["error"]["code"], relation["stale"]) == ("seeds_not_found", [])
    assert built.call("GET", EXPORT).json["code"] == "relation_not_learned"
    built.call("POST", "sets/sellers/undo")
    built.settle()
    assert (tails(built), built.get("relations/sells")["error"]) == (before, None)


def test_a_thesaurus_follows_a_build_and_keeps_a_word_list_that_was_deleted(built):
    built.run("PUT", "word-lists/known?filename=known.txt", data="zorblax\nheroin\ncocaine\n")
    built.run("PUT", "thesauri/t", {"min_count": 2, "word_lists": ["known"]})
    built.call("DELETE", "word-lists/known")
    built.upload(
        [{"id": f"new-{n}", "text": f"Officers seized {n} kilograms of zorblax."} for n in range(10)]
    )
    unknown = built.get("thesauri/t/lookup?word=zorblax")
    assert (unknown["entries"], causes(unknown)) == ([], ["documents_added"])
    assert built.build()["notes"] == []
    known = built.get("thesauri/t/lookup?word=zorblax")
    assert (known["entries"][0]["count"], known["stale"]) == (10, [])
    assert built.get("")["up_to_date"]

    built.run("PUT", "word-lists/known?filename=known.txt", data="van\nbus\n")
    built.call("PUT", "", {"stop_words": ["the"]})
    assert causes(built.get("thesauri/t")) == ["settings", "word_list"]
    built.settle()
    assert {entry["headword"] for entry in built.get("thesauri/t/entries")["items"]} <= {"van", "bus"}


def test_results_follow_a_build_that_is_cancelled_once_its_model_is_out(built):
    built.upload([{"id": "new", "text": "The gang sold opium in Paris."}])
    job = built.run("POST", "builds", {"dimensions": 8, "epochs": 1})
    built.call("POST", f"/jobs/{job['id']}/cancel")
    assert (built.get("")["model"]["number"], built.get("")["up_to_date"]) == (2, False)
    assert causes(built.get("relations/sells")) == ["model"]
    built.settle()
    assert "new" in [one["document"] for one in built.get("relations/sells/mentions?limit=1000")["items"]]
    assert built.get("")["up_to_date"]


def test_a_set_that_a_relation_uses_cannot_be_deleted(built):
    built.call("POST", "sets/drugs/rename", {"name": "goods"})
    refusal = built.call("DELETE", "sets/goods").json
    assert (refusal["status"], refusal["code"], refusal["relations"]) == (409, "set_in_use", ["sells"])
    assert built.get("relations/sells")["stale"] == []
    built.call("DELETE", "relations/sells")
    assert built.call("DELETE", "sets/goods").status_code == 204


@pytest.mark.parametrize(
    ("path", "body"),
    [("relations/sells", {"seed_verbs": ["sold"]}), ("thesauri/t", {"min_count": 3}), ("thesauri/new", {})],
)
def test_what_is_deleted_during_its_put_stays_deleted(built, path, body):
    job = built.call("PUT", path, body).json
    built.call("DELETE", path)
    built.settle()
    assert built.get(f"/jobs/{job['id']}")["error"]["code"].endswith("_deleted")
    assert built.call("GET", path).status_code == 404


def test_a_cursor_holds_while_its_list_does(built):
    lists = ("sets/drugs/mentions", "sets/drugs/members", "relations/sells/mentions")
    pages = [f"{path}?limit=2&cursor={built.get(f'{path}?limit=2')['next']}" for path in lists]
    before = [built.get(page)["items"] for page in pages]
    built.call("POST", "sets/drugs/judgements", {"reject": ["van"]})
    built.settle()
    assert [built.get(page)["items"] for page in pages] == before
    built.call("POST", "sets/drugs/judgements", {"forget": ["cocaine"]})
    built.settle()
    assert [built.call("GET", page).json["code"] for page in pages] == ["list_changed"] * 3


def test_a_failed_refresh_is_reported_and_tried_again_after_the_next_change(built):
    built.call("POST", "sets/drugs/judgements", {"accept": ["Boston"]})
    [failed] = built.refreshes()
    with built.backends.database.write() as session:
        built.backends.ledger.fail(
            session, find_job(session, failed["id"]), DomainError("gone", "No memory.")
        )
    refusal = built.call("GET", EXPORT).json
    assert (refusal["status"], refusal["code"], refusal["job"]) == (409, "refresh_failed", failed["id"])
    assert "No memory." in refusal["detail"]
    assert (causes(built.get(PAIRS)), len(built.refreshes())) == (["tail_set"], 1)
    built.call("POST", "sets/drugs/undo")
    built.settle()
    assert built.get(PAIRS)["stale"] == []


def test_what_an_earlier_release_made_is_not_read(built):
    with built.backends.database.write() as session:
        for kind in (CorpusModel, ThesaurusRecord):
            session.execute(update(kind).values(results_version=1))
    first, second = (built.call("GET", "thesauri/t/lookup?word=van").json for _ in range(2))
    assert (first["code"], first["job"]) == ("refreshing", second["job"])
    assert built.call("GET", "terms").json["code"] == "refreshing"
    changed = built.call("POST", "sets/drugs/judgements", {"accept": ["van"]})
    assert (changed.status_code, changed.json["model"]) == (200, None)
    built.call("POST", f"/jobs/{first['job']}/cancel")
    built.settle()
    assert built.get("thesauri/t/lookup?word=van")["entries"]
    assert built.get("terms")["model"]["number"] == 1
