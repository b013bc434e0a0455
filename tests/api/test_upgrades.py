"""Reading a result of an earlier release, on an API without workers. tests/release has the real upgrade."""

import pytest
from pydantic import SecretStr

from termloom_api.app import create_app
from termloom_shared.errors import NotFound
from termloom_shared.ledger.ledger import find_job
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_shared.upgrades import start_upgrades
from tests.shared.conftest import backends  # noqa: F401

KEY = "the-operator-key-of-these-tests"
LOOKUP = "/v1/corpora/c/thesauri/t/lookup?word=van"


@pytest.fixture
def api(backends):  # noqa: F811
    backends.settings.api_key, backends.settings.upgrade_wait_seconds = SecretStr(KEY), 0.05
    with backends.database.write() as session:
        session.add(CorpusRecord(id="c", workspace="default", name="c"))
        session.flush()
        session.add(Artifact(id="a", corpus_id="c", kind="thesaurus", recipe="a", prefix="a", files={}))
        session.flush()
        session.add(
            CorpusModel(
                corpus_id="c", number=1, preliminary=False, revision=0, settings={}, summary={}, text_id="a"
            )
        )
        session.add(
            ThesaurusRecord(corpus_id="c", name="t", options={}, artifact_id="a", summary={}, updated_at=0)
        )
    client = create_app(backends).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {KEY}"
    return client


def test_reads_share_one_upgrade_and_are_asked_to_come_back(api):
    first, second = api.get(LOOKUP), api.get(LOOKUP)
    assert (first.status_code, first.json["code"], first.headers["Retry-After"]) == (503, "upgrading", "2")
    [job] = api.get("/v1/jobs").json["items"]
    assert (job["kind"], first.json["job"], second.json["job"]) == ("upgrade", job["id"], job["id"])


def test_a_set_is_changed_without_waiting_for_the_model(api):
    created = api.post("/v1/corpora/c/sets", json={"name": "s", "members": ["van"]})
    assert (created.status_code, created.json["members"], created.json["model"]) == (201, ["van"], None)
    assert api.get("/v1/corpora/c/terms").json["code"] == "upgrading"


def test_a_cancelled_upgrade_starts_again_when_it_is_needed(api):
    cancelled = api.get(LOOKUP).json["job"]
    api.post(f"/v1/jobs/{cancelled}/cancel")
    assert api.get(LOOKUP).json["job"] != cancelled


def test_a_failed_upgrade_is_reported_until_it_is_tried_again(api, backends):  # noqa: F811
    failed = api.get(LOOKUP).json["job"]
    with backends.database.write() as session:
        backends.ledger.fail(session, find_job(session, failed), NotFound("gone", "The list is gone."))
    refusal = api.get(LOOKUP).json
    assert (refusal["status"], refusal["code"], refusal["job"]) == (409, "upgrade_failed", failed)
    assert "The list is gone." in refusal["detail"]
    with backends.database.write() as session:
        start_upgrades(session, backends.ledger)
    assert api.get(LOOKUP).json["code"] == "upgrading"
