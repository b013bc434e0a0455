"""The real API and jobs on a real database, with no worker: a job runs when a test says so."""

import json

import pytest
from pydantic import SecretStr
from sqlalchemy import select, update

from termloom_api.app import create_app
from termloom_shared.records.jobs import AWAITING_REFRESH, BATCH, INTERACTIVE, JobRecord, JobState, Worker
from termloom_worker import runner
from tests.sample import DRUGS, SELLERS, reports
from tests.shared.conftest import backends  # noqa: F401

KEY = "the-operator-key-of-these-tests"
CORPUS = "/corpora/c"


class Stepped:
    def __init__(self, backends):  # noqa: F811
        self.backends, self._client = backends, create_app(backends).test_client()
        self._client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {KEY}"
        with backends.database.write() as session:
            for queue in (BATCH, INTERACTIVE):
                session.add(
                    Worker(id=queue, queue=queue, languages="", slots=100, spare_slots=0, alive_until=2e10)
                )

    def call(self, method, path, body=None, buffered=True, **options):
        """A path that does not start with a slash is within the corpus."""
        path = path if path.startswith("/") else f"{CORPUS}/{path}".rstrip("/")
        return self._client.open(f"/v1{path}", method=method, json=body, buffered=buffered, **options)

    def get(self, path):
        answer = self.call("GET", path)
        assert answer.status_code == 200, answer.json
        return answer.json

    def run(self, method, path, body=None, **options):
        """Runs the call's job, and none of the refreshes that follow it."""
        job = self.call(method, path, body, **options).json
        self.work(lambda row: row.root_id == job["id"])
        return self.get(f"/jobs/{job['id']}")

    def upload(self, documents):
        lines = "\n".join(map(json.dumps, documents))
        job = self.run("POST", f"documents?filename={documents[0]['id']}.jsonl", data=lines)
        assert job["state"] == "succeeded", job["error"]

    def build(self):
        job = self.call("POST", "builds", {"dimensions": 8, "epochs": 1}).json
        self.settle()
        return self.get(f"/jobs/{job['id']}")["result"]

    def work(self, chosen=lambda row: True):
        """Runs the chosen jobs that are due, until none is."""
        while True:
            with self.backends.database.write() as session:
                self.backends.ledger.dispatch(session)
                sent = select(JobRecord).where(
                    JobRecord.state == JobState.QUEUED, JobRecord.sent_to.is_not(None)
                )
                job = next(filter(chosen, session.scalars(sent.order_by(JobRecord.number)).all()), None)
            if job is None:
                return
            runner.run_job(job.id, job.queue)

    def settle(self):
        """Runs every job, the delayed ones too."""
        for _ in range(20):
            with self.backends.database.write() as session:
                session.execute(
                    update(JobRecord).where(JobRecord.stage != AWAITING_REFRESH).values(not_before=0)
                )
            self.work()
            if not self.get("/jobs?unfinished=true")["items"]:
                return
        raise AssertionError("The jobs do not end")

    def refreshes(self):
        return self.get("/jobs?kind=refresh")["items"]


def causes(answer):
    return [one["cause"] for one in answer["stale"]]


@pytest.fixture
def api(backends, monkeypatch):  # noqa: F811
    """With a corpus of reports that is not built."""
    backends.settings.api_key, backends.settings.refresh_wait_seconds = SecretStr(KEY), 0
    monkeypatch.setattr(runner, "process_backends", lambda: backends)
    # However slow the machine, a delayed refresh waits for `settle`.
    monkeypatch.setattr("termloom_shared.refreshing._QUIET_SECONDS", 3600)
    monkeypatch.setattr("termloom_shared.refreshing._LONGEST_DELAY_SECONDS", 3600)
    stepped = Stepped(backends)
    stepped.call("PUT", "", {"language": "en", "analyzer": "plain"})
    stepped.upload(list(reports(40)))
    return stepped


def add_results(api):
    """Builds the corpus, with the sets `sellers` and `drugs`, the relation `sells` and the thesaurus `t`."""
    api.build()
    api.call("PUT", "sets/sellers", {"members": SELLERS})
    api.call("PUT", "sets/drugs", {"members": DRUGS})
    definition = {"head_set": "sellers", "tail_set": "drugs", "seed_verbs": ["sold"]}
    for job in (
        api.run("PUT", "relations/sells", definition),
        api.run("PUT", "thesauri/t", {"min_count": 2}),
    ):
        assert job["state"] == "succeeded", job["error"]


@pytest.fixture
def built(api):
    add_results(api)
    return api
