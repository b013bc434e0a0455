"""On a real server with small segments, a thesaurus follows an addition and a deletion by the increment."""

import json

import pytest

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from tests.leftovers import files_holding
from tests.thesaurus_sample import documents
from tests.waiting import eventually, eventually_none

NOVEL = (
    "She parked the zorbcar in the garage. A stolen zorbcar crashed. A zorbcar is a car that runs on steam."
)


@pytest.mark.slow
def test_a_thesaurus_follows_increments(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMLOOM_SEGMENT_TOKENS", "4000")
    monkeypatch.setenv("TERMLOOM_SAMPLE_TOKENS", "6000")
    folder, texts = DataFolder.at(tmp_path / "data"), list(documents(90))
    with (
        LocalServer(folder, "127.0.0.1", 0, print, on_demand=True) as local,
        termloom.Client(local.url, folder.api_key()) as client,
    ):
        corpus = client.corpora.create("growing", language="en", analyzer="plain")

        def add(name, some):
            path = tmp_path / f"{name}.jsonl"
            path.write_text(
                "\n".join(json.dumps({"id": f"{name}{n}", "text": t}) for n, t in enumerate(some))
            )
            corpus.upload([path]).wait(120)
            corpus.build(dimensions=16, epochs=2).wait(300)

        def summary():
            return corpus.thesauri.get("t").fields["summary"]

        for number in range(2):
            add(f"old{number}-", texts[number::2])
        thesaurus = corpus.thesauri.create("t", 300)
        assert "updates" not in summary() and summary()["sample"]["tokens"] <= 6000

        add("new", [NOVEL])
        assert summary()["updates"] == 1
        [entry] = thesaurus.lookup("zorbcar")["entries"]
        assert entry["count"] == 3 and entry["related"]

        corpus.documents.delete(["new0"]).wait(120)
        eventually(lambda: summary()["updates"] == 2, 120)
        eventually_none(lambda: files_holding(folder.path, "runs on steam"), 60)
        assert not list(thesaurus.entries("zorb"))
        phrases = corpus.terms.key_phrases(5).wait(120)
        assert len(phrases["phrases"]) == 5 and phrases["model"]["sample"]["tokens"] <= 6000

        corpus.build(dimensions=16, epochs=2, full=True).wait(300)
        assert "updates" not in summary()
