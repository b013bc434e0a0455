"""What happens between the steps of a refresh, and when one goes wrong."""

from itertools import count

import pytest
from sqlalchemy import select, update

from termloom_shared.cleanup import clean_corpus
from termloom_shared.records.corpora import CorpusModel, Tombstone
from termloom_shared.records.jobs import BATCH, JobRecord, Worker
from termloom_worker.jobs import training
from tests.freshness.conftest import add_results
from tests.freshness.test_deletions import SECRET, stored_markers
from tests.sample import DRUGS, reports


def make_outdated(api):
    """As after an upgrade: the model has to be completed, and lacks a part."""
    with api.backends.database.write() as session:
        model = session.scalars(select(CorpusModel)).one()
        model.results_version, model.settings = 1, {**model.settings, "dimensions": 12}


def test_a_deletion_during_an_upgrade_gets_a_model_of_its_own(api):
    api.upload([SECRET])
    api.build()
    make_outdated(api)
    upgrade = api.call("GET", "terms").json["job"]
    api.work(lambda row: row.id == upgrade)
    api.run("DELETE", "documents/dossier")
    api.settle()
    assert "zorblax" not in api.call("GET", "terms/export").text
    assert api.get("")["up_to_date"]


def test_a_deletion_from_before_an_upgrade_is_left_out_of_rounds(api):
    api.upload([SECRET])
    api.build()
    api.run("DELETE", "documents/dossier")
    with api.backends.database.write() as session:
        session.delete(session.scalars(select(Tombstone)).one())
        session.execute(update(CorpusModel).values(results_version=1))
    assert "zorblax" not in str(api.run("POST", "expansions", {"seeds": DRUGS, "limit": 30}))


def test_a_model_whose_settings_no_longer_fit_is_withdrawn(api, tmp_path):
    api.upload([{"id": "last", "text": "Nothing happened."}, SECRET])
    api.call("POST", "builds", {"dimensions": 8, "epochs": 1, "min_count": 5})
    api.settle()
    api.run("POST", "deletions", {"ids": ["dossier", *(one["id"] for one in reports(40))]})
    api.settle()
    assert [job["error"] and job["error"]["code"] for job in api.refreshes()] == [None, "min_count_too_high"]
    assert (api.get("")["model"], stored_markers(tmp_path)) == (None, set())


def test_no_round_on_the_new_model_gets_a_name_that_went_with_the_old_one(api, monkeypatch):
    api.upload([SECRET])
    api.build()
    api.call("PUT", "sets/drugs", {"members": DRUGS})
    assert "zorblax" in str(api.run("POST", "sets/drugs/growths", {"size": 12, "stop_at_drift": False}))
    api.run("DELETE", "documents/dossier")
    rounds, purge = [], training.purge_judgements

    def after_a_round(*arguments):
        rounds.append(api.run("POST", "sets/drugs/expansions", {})["result"])
        purge(*arguments)

    monkeypatch.setattr(training, "purge_judgements", after_a_round)
    api.settle()
    assert [(one["model"]["number"], one["unknown"]) for one in rounds] == [(2, [])]


def test_the_old_model_goes_when_a_judgement_has_moved_its_relation_to_the_new_one(
    api, monkeypatch, tmp_path
):
    api.upload([SECRET])
    add_results(api)
    monkeypatch.setattr("termloom_worker.jobs.relearning._needs_wider_search", lambda *_: True)
    mention = api.get("relations/sells/mentions?head=supplier")["items"][0]["id"]
    judging = api.call("POST", "relations/sells/judgements", {"accept": [mention]}).json["id"]
    api.run("DELETE", "documents/dossier")
    for path in ("terms/export", "thesauri/t/export"):
        api.call("GET", path)
        api.work(lambda row: row.root_id != judging)
    api.settle()
    assert stored_markers(tmp_path) == set()


def test_jobs_that_wait_for_a_refresh_leave_it_a_slot(api, monkeypatch):
    monkeypatch.setattr("termloom_shared.ledger.ledger._DEFERRED_SECONDS", 0)  # As if there were hundreds.
    api.build()
    api.run("DELETE", "documents/report-0-0")
    with api.backends.database.write() as session:
        session.get_one(Worker, BATCH).slots = 1
    job, steps = api.call("POST", "key-phrases", {}).json, count()
    api.work(lambda _: next(steps) < 100)
    assert api.get(f"/jobs/{job['id']}")["state"] == "succeeded"


@pytest.fixture
def overtaken(api, monkeypatch):
    """The next artifact to be opened is one that a purge and its cleanup take away just before."""
    api.upload([SECRET])
    add_results(api)
    fetch = api.backends.cache._fetch

    def late(artifact):
        monkeypatch.setattr(api.backends.cache, "_fetch", fetch)
        api.run("PUT", "relations/sells", {"head_set": "sellers", "seed_verbs": ["bought"]})
        clean_corpus(api.backends, artifact.corpus_id)
        return fetch(artifact)

    monkeypatch.setattr(api.backends.cache, "_fetch", late)
    return api


def test_a_read_that_cleanup_overtakes_can_be_sent_again(overtaken):
    assert overtaken.call("GET", "relations/sells/pairs").json["code"] == "changed_meanwhile"


def test_a_job_that_cleanup_overtakes_starts_over(overtaken):
    job = overtaken.run("POST", "relations/sells/extractions", {"text": "The gang bought a van."})
    overtaken.settle()
    assert overtaken.get(f"/jobs/{job['id']}")["result"]["mentions"][0]["tail"]["text"] == "van"


def test_a_job_waits_for_the_purge_of_another_corpus_that_it_reads(api):
    api.upload([SECRET])
    api.build()
    api.call("PUT", "sets/drugs", {"members": DRUGS})
    assert "zorblax" in str(api.run("POST", "sets/drugs/growths", {"size": 12, "stop_at_drift": False}))
    api.call("PUT", "/corpora/other", {"language": "en", "analyzer": "plain"})
    api.run("PUT", "/corpora/other/documents/one", {"text": "Some sold opium. Some sold heroin."})
    api.run("POST", "/corpora/other/builds", {"dimensions": 8, "epochs": 1})
    api.run("DELETE", "documents/dossier")
    jobs = [
        api.run("POST", "/corpora/other/sets/drugs/translations", {"source_corpus": "c"}),
        api.run("POST", "/corpora/other/key-phrases", {"background": "c"}),
    ]
    assert [job["progress"]["stage"] for job in jobs] == ["updating results"] * 2
    api.work()
    with api.backends.database.write() as session:  # Nothing in their own corpus wakes them.
        session.execute(update(JobRecord).values(not_before=0))
    api.settle()
    translation = api.get(f"/jobs/{jobs[0]['id']}")["result"]
    assert ("cocaine" in translation["untranslated"], "zorblax" in str(translation)) == (True, False)

    job = api.call("POST", "/corpora/other/key-phrases", {"background": "c"}).json
    api.call("DELETE", "")
    api.settle()
    assert api.get(f"/jobs/{job['id']}")["error"]["code"] == "corpus_not_found"
