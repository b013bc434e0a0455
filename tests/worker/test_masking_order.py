"""Masks, with each job run by hand, so that a test chooses what comes between them."""

import json
import logging

import pytest
from pydantic import SecretStr
from sqlalchemy import select

from termloom_api.app import create_app
from termloom_shared.ledger.ledger import find_job
from termloom_shared.ledger.params import UploadParams
from termloom_shared.logs import JsonFormatter
from termloom_shared.outages import Outage
from termloom_shared.records.jobs import JobRecord
from termloom_worker import masking, runner, spreading
from termloom_worker.jobs import set_tagging, upload
from tests.shared.conftest import backends  # noqa: F401

CORPUS, ADDRESS = "/v1/corpora/c", "ann@example.org"
EMAIL, TAGGING = (
    {"mask": ["email"]},
    {"sets": ["s"], "documents": [{"id": ADDRESS, "text": f"Ask {ADDRESS}"}]},
)


class Desk:
    def __init__(self, backends):  # noqa: F811
        self.backends, self.http = backends, create_app(backends).test_client()
        self.http.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
        self.http.put(CORPUS, json={"language": "en"})
        self.http.post(f"{CORPUS}/sets", json={"name": "s", "members": ["ask"]})

    def send(self, name, query=""):
        rows = f"id,text\n{name}-{ADDRESS},Please write to {ADDRESS} about {name}."
        return self.http.post(f"{CORPUS}/documents?filename={name}.csv{query}", data=rows).json["id"]

    def run(self, job_id):
        with self.backends.database.write() as session:
            find_job(session, job_id).sent_to = "here"
        runner.run_job(job_id, "worker")
        return self.http.get(f"/v1/jobs/{job_id}").json

    def masking(self):
        return self.http.get(CORPUS).json["masking"]

    def texts(self):
        return [one["beginning"] for one in self.http.get(f"{CORPUS}/documents").json["items"]]

    def jobs(self):
        with self.backends.database.read() as session:
            return repr(session.execute(select(JobRecord.__table__)).all())


@pytest.fixture
def desk(backends, monkeypatch):  # noqa: F811
    backends.settings.api_key, backends.settings.refresh_wait_seconds = SecretStr("key"), 0
    monkeypatch.setattr(backends, "start_chores", lambda: None)
    monkeypatch.setattr(runner, "process_backends", lambda: backends)
    return Desk(backends)


def test_nothing_is_served_until_a_masking_has_got_through(desk, monkeypatch):
    for name in "ab":
        desk.run(desk.send(name))
    cancelled = desk.http.put(CORPUS, json=EMAIL).json["masking"]
    assert desk.http.post(f"/v1/jobs/{cancelled}/cancel").json["state"] == "cancelled"
    assert desk.masking() not in (None, cancelled)

    def first_shard_only(job, shard, mask, later, whole=masking._mask_shard):
        if not later:
            raise Outage("The store is away")
        return whole(job, shard, mask, later)

    with monkeypatch.context() as outage:
        outage.setattr(masking, "_mask_shard", first_shard_only)
        assert desk.run(desk.masking())["finished_at"] is None
    for path in ("documents", "export", "archive", f"documents/b-{ADDRESS}"):
        answer = desk.http.get(f"{CORPUS}/{path}")
        assert (answer.status_code, answer.json["job"]) == (503, desk.masking())
    assert desk.run(desk.masking())["result"] == {"masked": 1, "duplicates": 0}
    assert desk.texts() == [f"Please write to {'*' * 15} about {name}." for name in "ab"]


def test_an_upload_that_waited_meets_no_unmasked_copy(desk):
    desk.run(desk.send("a"))
    waiting = desk.send("a")
    desk.http.put(CORPUS, json=EMAIL)
    assert desk.run(waiting)["result"]["unchanged"] == 1 == len(desk.texts())


def test_an_upload_that_was_running_is_masked_afterwards(desk, monkeypatch):
    def read_then_turn_on(*arguments, read=spreading.read_files):
        yield from read(*arguments)
        desk.http.put(CORPUS, json=EMAIL)

    monkeypatch.setattr(spreading, "read_files", read_then_turn_on)
    desk.run(desk.send("a"))
    assert desk.run(desk.masking())["result"]["masked"] == 1 and ADDRESS not in desk.texts()[0]


def test_a_mask_that_was_off_for_a_while_is_applied_again(desk):
    assert desk.http.put(CORPUS, json=EMAIL).json["masking"] is None
    desk.http.put(CORPUS, json={"mask": []})
    desk.run(desk.send("a"))
    desk.http.put(CORPUS, json=EMAIL)
    assert desk.run(desk.masking())["result"]["masked"] == 1


def test_text_to_tag_is_masked_while_it_waits_and_if_the_mask_comes_while_it_runs(desk, monkeypatch):
    def turn_on_then_tag(*arguments, tag=set_tagging.tag_texts):
        desk.run(desk.http.put(CORPUS, json=EMAIL).json["masking"])
        return tag(*arguments)

    monkeypatch.setattr(set_tagging, "tag_texts", turn_on_then_tag)
    tagged = desk.run(desk.http.post(f"{CORPUS}/taggings", json=TAGGING).json["id"])
    assert tagged["result"]["documents"][0]["mentions"]
    assert desk.http.post(f"{CORPUS}/taggings", json=TAGGING).json["state"] == "queued"
    assert "Ask ***" in desk.jobs() and ADDRESS not in desk.jobs()


def test_what_a_library_quotes_is_masked_in_the_log(desk, monkeypatch, caplog):
    def run(job, params: UploadParams):
        logging.getLogger("library").warning("Cell %s of %s is odd", "4155550134", job.corpus.name)
        raise KeyError(ADDRESS)

    monkeypatch.setattr(upload, "run", run)
    caplog.handler.setFormatter(JsonFormatter())
    desk.http.put(CORPUS, json=EMAIL)
    desk.run(desk.send("a", "&mask=phone"))
    lines = {line["message"]: line for line in map(json.loads, caplog.text.splitlines())}
    assert "Cell ********** of c is odd" in lines
    assert "KeyError" in lines["The job failed"]["exception"] and ADDRESS not in caplog.text
