"""Uses a server as people do, and stops it with work left to do.

This runs on a release's code, never on the current one: `python -m tests.release.filling RELEASED FOLDER`.
It leaves `data/`, `reports.tar.zst` and `stored.json` in the folder.
"""

import json
import os
import random
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

import psutil

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from tests.release.contents import ORPHAN, corpus_contents, server_contents
from tests.sample import CITIES, DRUGS, SELLERS, VEHICLES, write_reports
from tests.waiting import eventually

# Words whose keys and hashes depend on how text is folded.
AWKWARD = "O’Brien’s gang sold MDMA in São Paulo. The courier re‑sold cocaine in İzmir."
# Wordings and noun phrases of many shapes, on which the ids of judged patterns and mentions depend.
VARIED = (
    "Two large crates of pills were seized by the harbour police. Customs agents, who had waited, seized "
    "cash, guns and forged passports. The Coast Guard’s cutter did not seize the fishing boat. Acme Ltd, "
    "a supplier of e‑cigarettes, gave up its licence. The seizure of heroin by detectives may lead to a "
    "long prison sentence."
)


def add_reports(client, folder):
    files = [write_reports(folder / "reports.jsonl", 60)]
    corpus = client.corpora.create("reports", files, language="en", stop_words=["the", "of"], mask=["email"])
    corpus.documents.put("awkward", AWKWARD, {"source": "Zürich"}).wait()
    corpus.documents.put("varied", VARIED).wait()
    corpus.documents.delete(["report-0-3"]).wait()
    corpus.build(epochs=3).wait()
    return corpus


def add_sets(corpus, folder):
    drugs = corpus.sets.create(
        "drugs", ["cocaine", "heroin"], rejected=["truck"], description="Illegal drugs"
    )
    drugs.judge(accept=["fentanyl", "MDMA"], reject=["Boston"], undecided=["powder"], by="analyst")
    drugs.merge("cocaine", ["coke", "snow"], code="N01BC01")
    drugs.judge(accept=["van", "boat"], by="trainee")
    drugs.judge(accept=["cannabis", "Devil’s Lettuce"], weights={"heroin": 2.5}, round=7, by="analyst")
    drugs.undo(by="trainee")
    drugs.judge(split=["snow"], forget=["powder"], undecided=["kilograms"])
    drugs.judge(reject=["laboratory"]).undo().redo()
    (folder / "drugs.csv").write_text("term,label,code,weight\nsmack,heroin,N07BC06,\nopium,,N02AA02,3\n")
    corpus.sets.import_files("drugs", [folder / "drugs.csv"]).wait()
    corpus.sets.create("sellers", SELLERS[:2])
    corpus.sets.put("sellers", SELLERS)
    corpus.sets.create("cities", CITIES[:3]).grow(6, stop_at_drift=False).wait()


def add_relations(corpus):
    sells = corpus.relations.create("sells", head_set="sellers", tail_set="drugs", seed_verbs=["sell"])
    candidates = list(sells.mentions(min_confidence=0))
    sold = [one for one in candidates if " sold " in one["sentence"]]
    others = [one["id"] for one in candidates if one not in sold]
    awkward = [one["id"] for one in candidates if one["document"] == "awkward"]
    assert awkward
    sells.judge(accept=[sold[0]["id"], sold[0]["pattern_id"]], reject=others[:2])
    sells.judge(accept=awkward, undecided=others[1:2])
    seizes = corpus.relations.create("seizes", seed_verbs=["seize"])
    varied = [one for one in seizes.mentions(min_confidence=0, negated=True) if one["document"] == "varied"]
    seizes.judge(accept={one[key] for one in varied for key in ("id", "pattern_id")} - {None})
    corpus.sets.create("vehicles", VEHICLES)
    corpus.relations.create("drives", head_set="sellers", tail_set="vehicles", seed_verbs=["drive"])
    corpus.sets.get("vehicles").delete()  # The relation keeps the members that it had.
    [suggested, *_] = corpus.relations.suggest(head_set="sellers", tail_set="cities").wait()["suggestions"]
    corpus.relations.create("visits", head_set="sellers", tail_set="cities", seed_patterns=[suggested["id"]])


def add_thesauri(corpus, folder):
    chance = random.Random(0)
    rows = [[word, *(f"{chance.gauss(0, 1):.3f}" for _ in range(8))] for word in DRUGS + VEHICLES]
    (folder / "mine.vec").write_text(f"{len(rows)} 8\n" + "".join(" ".join(row) + "\n" for row in rows))
    corpus.vectors.put("mine", [folder / "mine.vec"]).wait()
    (folder / "vehicles.txt").write_text("\n".join(VEHICLES))
    corpus.word_lists.put("vehicles", [folder / "vehicles.txt"]).wait()
    words = corpus.thesauri.create("words", title="Police words")
    words.judge(accept=[("dealers", "supplier"), ("car", "van")], reject=[("dealer", "courier")])
    words.judge(add=[("truck", "lorry"), ("van", "vehicle", "broader"), ("cannabis", "Devil’s Lettuce")])
    words.judge(forget=[("car", "van")])
    corpus.thesauri.create("vehicles", word_lists=["vehicles"])
    corpus.word_lists.put("gone", [folder / "vehicles.txt"]).wait()
    corpus.thesauri.create(ORPHAN, word_lists=["gone"]).judge(add=[("van", "lorry")])
    corpus.word_lists.delete("gone")
    corpus.thesauri.create("uploaded", method="alt", vectors="mine").judge(accept=[("heroin", "opium")])


def leave_work(client, corpus, folder, supervisor):
    """Jobs that are queued, that wait for queued children, and a build that is cut short."""
    files = [write_reports(folder / "mail.jsonl", 30, seed=1)]
    mail = client.corpora.create("mail", files, language="en", analyzer="mine")
    workers = {child.cmdline()[-1]: child for child in supervisor.children()}
    supervisor.suspend()  # It would replace the workers.
    build = mail.build()
    eventually(lambda: build.reload().progress.stage == "training" or build.finished, 120, 0.01)
    stop(workers["batch"])
    expansion = corpus.start_expansion(["cocaine", "heroin"], method="cosine")
    eventually(lambda: expansion.reload().progress.stage == "training", 60)
    stop(workers["interactive"])

    def submit(path, body):
        return client.jobs.get(client.transport.call("POST", f"{corpus.path}/{path}", body)["id"])

    mention = next(corpus.relations.get("visits").mentions())
    (folder / "reference.txt").write_text("dealer;supplier\ntruck;van\n")
    return {
        "build": build,
        "expansion": expansion,
        "relearning": submit("relations/visits/judgements", {"accept": [mention["id"]]}),
        "extraction": submit("relations/sells/extractions", {"text": "The gang sold heroin."}),
        "evaluation": corpus.thesauri.get("words").evaluate([folder / "reference.txt"], plots="none"),
        "key phrases": corpus.terms.key_phrases(),
        "upload": mail.upload([write_reports(folder / "mail.jsonl", 5, seed=2)]),
        "second build": mail.build(),
    }


def stop(worker):
    worker.terminate()
    eventually(lambda: worker.status() == psutil.STATUS_ZOMBIE, 60)


def fill(client, folder, supervisor):
    reader = client.keys.create("reader", "read")
    lead = client.keys.create("pharma’s lead", "admin", "pharma")
    revoked = client.keys.create("revoked", "write")
    client.keys.delete(revoked["id"])
    webhook = client.webhooks.create(f"http://{os.environ['TERMLOOM_WEBHOOK_HOSTS']}/events", ["key_phrases"])
    corpus = add_reports(client, folder)
    add_sets(corpus, folder)
    add_relations(corpus)
    add_thesauri(corpus, folder)
    vectors = b"".join(corpus.vectors.export("mine")).decode()
    jobs = leave_work(client, corpus, folder, supervisor)
    (folder / "reports.tar.zst").write_bytes(b"".join(corpus.archive()))
    return {
        "server": server_contents(client),
        "corpus": corpus_contents(corpus),
        "model": corpus.fields["model"]["number"],
        "secrets": {"reader": reader["secret"], "lead": lead["secret"], "revoked": revoked["secret"]},
        "webhook_secret": webhook["secret"],
        "vectors": vectors,
        "concordance": list(corpus.concordance("fentanyl")),
        "jobs": {name: job.id for name, job in jobs.items()},
    }


def main(released, folder):
    for suffix in ("", "_api", "_deploy", "_services", "_shared", "_worker"):
        assert Path(find_spec(f"termloom{suffix}").origin).is_relative_to(released)
    data = DataFolder.at(folder / "data")
    with LocalServer(data, "127.0.0.1", 0, print) as server:
        [supervisor] = psutil.Process().children()
        try:
            assert supervisor.environ()["PYTHONPATH"] == os.environ["PYTHONPATH"]
            with termloom.Client(server.url, data.api_key()) as client:
                (folder / "stored.json").write_text(json.dumps(fill(client, folder, supervisor)))
        finally:
            os.killpg(supervisor.pid, signal.SIGKILL)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
