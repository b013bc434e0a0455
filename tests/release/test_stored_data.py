"""What a release has stored opens whole with the current code, and answers without anyone's doing."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import standardwebhooks
from sqlalchemy import select

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from termloom_shared.database import Database
from termloom_shared.plain import RESULTS_VERSION
from termloom_shared.records.artifacts import Artifact
from tests.cluster.compose import ROOT
from tests.cluster.loopback import Cluster
from tests.cluster.receiver import Receiver
from tests.docs.pages import install_plugin
from tests.needs import need
from tests.release.contents import ORPHAN, as_known_to, corpus_contents, server_contents
from tests.release.releases import RELEASES, checkout, python_path
from tests.sample import DRUGS, VEHICLES
from tests.waiting import eventually

pytestmark = pytest.mark.slow


@dataclass(frozen=True)
class Upgraded:
    """A server of the current code on a release's data, and what the release said that it had stored."""

    client: termloom.Client
    folder: Path
    database_url: str
    receiver: Receiver
    stored: dict


@pytest.fixture(scope="module", params=RELEASES)
def upgrade(request, tmp_path_factory):
    """Gives the `Upgraded` for a kind of database."""
    released = need(checkout(request.param), "git and the project's history")

    @cache
    def start(database):
        folder, receiver = tmp_path_factory.mktemp(database), running.enter_context(Receiver())
        plugins = install_plugin(released, folder / "plugins")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TERMLOOM_WEBHOOK_HOSTS", receiver.host)
            patch.setenv("PYTHONPATH", str(plugins))
            if database == "postgresql":
                cluster = running.enter_context(Cluster(only=["postgres"]))
                patch.setenv("TERMLOOM_DATABASE_URL", cluster.database_url)
                patch.setenv("TERMLOOM_REFRESH_WAIT_SECONDS", "0")  # Here the client does the waiting.
            command = [sys.executable, "-P", "-m", "tests.release.filling", released, folder]
            environment = {**os.environ, "PYTHONPATH": python_path(released, ROOT, plugins)}
            subprocess.run(command, env=environment, check=True)
            data = DataFolder.at(folder / "data")
            server = running.enter_context(LocalServer(data, "127.0.0.1", 0, print))
            url = data.environment(folder)["TERMLOOM_DATABASE_URL"]
        client = running.enter_context(termloom.Client(server.url, data.api_key()))
        return Upgraded(client, folder, url, receiver, json.loads((folder / "stored.json").read_text()))

    with ExitStack() as running:
        yield start


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def upgraded(request, upgrade):
    return upgrade(request.param)


def assert_whole(corpus, stored, lost_sets=False):
    """An import that builds the model again cannot know the members of a relation's deleted set."""
    assert as_known_to(stored["corpus"], corpus_contents(corpus)) == stored["corpus"]
    assert as_known_to(stored["concordance"], list(corpus.concordance("fentanyl"))) == stored["concordance"]
    assert b"".join(corpus.vectors.export("mine")).decode() == stored["vectors"]

    paged = list(corpus.transport.items(f"{corpus.path}/documents", {"limit": 7}))
    assert [one["id"] for one in paged] == [one["id"] for one in stored["corpus"]["documents"]]
    assert {one["file"] for one in paged} == {"reports.jsonl", None}

    drugs = corpus.sets.get("drugs")
    assert not drugs.open
    assert {"cocaine", "heroin", "MDMA"} <= {mention["member"] for mention in drugs.mentions()}
    assert drugs.expand(3, 120).candidates[0].term in DRUGS
    assert "cocaine" in [one["term"] for one in corpus.terms.complete("coc")]

    judged = stored["corpus"]["relations"]["sells"]["judgements"]
    mentions = corpus.relations.get("sells").mentions(min_confidence=0)
    assert {one["id"]: one["judgement"] for one in mentions if one["id"] in judged} == {
        key: "accepted"
        for key, one in judged.items()
        if one["kind"] == "mention" and one["judgement"] == "accepted"
    }
    assert list(corpus.relations.get("visits").mentions())
    if not lost_sets:
        assert set(VEHICLES) >= {pair["tail"] for pair in corpus.relations.get("drives").pairs()} != set()

    words = corpus.thesauri.get("words")
    related = {one["term"] for entry in words.lookup("dealers")["entries"] for one in entry["related"]}
    assert "supplier" in related and "courier" not in related
    assert b"lorry, truck" in b"".join(words.export("solr"))
    assert set(VEHICLES) >= {one["headword"] for one in corpus.thesauri.get("vehicles").entries()} != set()
    assert b"heroin, opium" in b"".join(corpus.thesauri.get("uploaded").export("solr"))


def test_the_upgrade_starts_by_itself(upgraded):
    eventually(lambda: not any(upgraded.client.jobs.list("reports", unfinished=True)), 300, 1)
    corpus = upgraded.client.corpora.get("reports")
    results = [*corpus.relations.list(), *corpus.thesauri.list()]
    assert len(results) == len(
        [ORPHAN, *upgraded.stored["corpus"]["relations"], *upgraded.stored["corpus"]["thesauri"]]
    )
    assert [one.name for one in results if one.fields["stale"] or one.fields["error"]] == [ORPHAN]


def test_a_corpus_is_whole_and_keeps_its_model(upgraded):
    corpus = upgraded.client.corpora.get("reports")
    assert_whole(corpus, upgraded.stored)
    assert corpus.reload().fields["model"]["number"] == upgraded.stored["model"]
    assert corpus.fields["up_to_date"]


def test_keys_and_webhooks_work_as_before(upgraded):
    client, stored = upgraded.client, upgraded.stored
    assert as_known_to(stored["server"], server_contents(client)) == stored["server"]

    def identity(name):
        with termloom.Client(client.transport.url, stored["secrets"][name]) as holder:
            return holder.identity()

    assert identity("reader") == {"workspace": "default", "role": "read"}
    assert identity("lead") == {"workspace": "pharma", "role": "admin"}
    with pytest.raises(termloom.ApiError) as refusal:
        identity("revoked")
    assert refusal.value.status == 401

    headers, body = eventually(lambda: upgraded.receiver.requests, 120)[0]
    event = standardwebhooks.Webhook(stored["webhook_secret"]).verify(body, headers)
    assert (event["type"], event["data"]["id"]) == ("job.succeeded", stored["jobs"]["key phrases"])


def test_unfinished_jobs_finish(upgraded):
    results = {name: upgraded.client.jobs.get(job).wait(300) for name, job in upgraded.stored["jobs"].items()}
    assert results["expansion"]["candidates"]
    assert results["relearning"]["judgements"] == {"accepted": 1, "rejected": 0, "unmatched": 0}
    assert [one["tail"]["text"] for one in results["extraction"]["mentions"]] == ["heroin"]
    assert "common" in results["evaluation"]
    assert (results["build"]["model"]["number"], results["build"]["model"]["documents"]) == (1, 30)
    # The plug-in of the release's manual has analysed five more documents.
    assert results["second build"]["analyzer"]["name"] == "mine"
    assert 0 < results["second build"]["newly_annotated_sentences"] <= 20
    assert list(upgraded.client.corpora.get("mail").concordance("heroin"))


def test_a_rebuild_that_fails_says_so_and_loses_nothing(upgraded):
    corpus = upgraded.client.corpora.get("reports")
    with pytest.raises(termloom.ApiError, match="no word list named 'gone'") as refusal:
        corpus.thesauri.get(ORPHAN).lookup("van")
    assert refusal.value.code == "thesaurus_withdrawn"
    assert corpus.thesauri.get(ORPHAN).fields["error"]["code"] == "word_list_not_found"
    assert list(corpus.thesauri.get(ORPHAN).history())
    corpus.thesauri.get(ORPHAN).regenerate(word_lists=["vehicles"]).wait(120)
    assert b"lorry, van" in b"".join(corpus.thesauri.get(ORPHAN).export("solr"))


def test_old_results_leave_the_store(upgraded):
    """What stays is what no release makes again."""
    kept = {"analyzer", "documents", "tokens", "layers", "text", "vectors", "word_list", "vector_export"}
    old = select(Artifact).where(Artifact.results_version != RESULTS_VERSION)

    def only_kept():
        with Database(upgraded.database_url).read() as session:
            return all(
                one.kind in kept and (one.kind in ("text", "vector_export") or not one.source_id)
                for one in session.scalars(old)
            )

    eventually(only_kept, 120, 1)


@pytest.mark.parametrize("keep_model", [False, True])
def test_an_archive_is_whole(upgrade, keep_model, name):
    upgraded = upgrade("sqlite")
    corpus = upgraded.client.corpora.create(name)
    assert corpus.restore(upgraded.folder / "reports.tar.zst", keep_model).wait(300)["rebuilt"] != keep_model
    # A job of another corpus waits for this one's model.
    phrases = upgraded.client.corpora.get("mail").terms.key_phrases(background=name)
    assert_whole(corpus, upgraded.stored, lost_sets=not keep_model)
    assert phrases.wait(120)["background"] == "corpus"


def test_a_history_goes_on(upgraded):
    """Last, as it changes the set."""
    drugs = upgraded.client.corpora.get("reports").sets.get("drugs")
    numbers = {change["terms"][0]: change["number"] for change in drugs.history()}
    assert {"van", "boat"} <= set(drugs.redo(numbers["van"]).members)
    assert "fentanyl" not in drugs.undo(numbers["fentanyl"]).members
    assert drugs.judge(accept=["ketamine"]).fields["change"] > max(numbers.values())
