"""A server whose segments are so small that a few reports make several."""

import sqlite3
from contextlib import closing

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from tests.sample import DRUGS, SELLERS, write_reports


def test_an_increment_uses_the_work_on_the_old_segments_again(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMLOOM_SEGMENT_TOKENS", "500")
    folder = DataFolder.at(tmp_path / "server")

    def stored():
        with closing(sqlite3.connect(folder.database_file)) as database:
            rows = database.execute("SELECT kind, id FROM artifacts")
            return {(kind, one) for kind, one in rows if kind in ("tagger", "tagged", "pairs")}

    with (
        LocalServer(folder, "127.0.0.1", 0, print, on_demand=True) as local,
        termloom.Client(local.url, folder.api_key()) as client,
    ):
        corpus = client.corpora.create("grown", language="en")

        def add(count, seed):
            corpus.upload([write_reports(tmp_path / f"{seed}.jsonl", count, seed)]).wait()
            return corpus.build(dimensions=8, epochs=1, parse_budget=300, preliminary=False).wait(300)

        add(20, 0)
        model = add(20, 1)["model"]
        assert model["parsed_sentences"] < model["sentences"] / 2
        corpus.sets.create("sellers", SELLERS)
        drugs = corpus.sets.create("drugs", DRUGS, open=True)
        sells = corpus.relations.create("sells", head_set="sellers", tail_set="drugs", seed_verbs=["sell"])
        before, first = {one["id"] for one in sells.mentions()}, stored()
        assert sorted(kind for kind, _ in first) == ["pairs", "pairs", "tagged", "tagged", "tagger"]

        add(5, 2)
        assert sorted(kind for kind, _ in stored() ^ first) == ["pairs", "tagged"]
        found = list(sells.mentions())
        assert {one["id"] for one in found} > before
        for mentions in (found, drugs.mentions()):
            assert {one["document"].split("-")[1] for one in mentions} == {"0", "1", "2"}
