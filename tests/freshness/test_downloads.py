"""Documents are read to the end while their shards are rewritten and dropped."""

import json

import pytest

from termloom_api import stored_documents

IDS = [f"{file}{row}" for file in "abc" for row in range(3)]


@pytest.fixture
def filled(api):
    """Three shards, each larger than a chunk of a download."""
    api.run("POST", "deletions", {"files": ["report-0-0.jsonl"]})
    for start in (0, 3, 6):
        api.upload([{"id": id, "text": "A long text. " * 8000, "n": 1} for id in IDS[start : start + 3]])
    return api


@pytest.mark.parametrize("query", ["", '?where={"n":1}'])
def test_an_export_neither_breaks_nor_skips_nor_repeats(filled, query):
    filled.run("DELETE", "documents/a1")
    answer = filled.call("GET", f"export{query}", buffered=False)
    chunks = answer.iter_encoded()
    received = next(chunks)
    filled.run("DELETE", "documents/b0")
    for id in ("a0", "c1"):
        filled.run("PUT", f"documents/{id}", {"text": "Replaced.", "meta": {"n": 1}})
    filled.settle()
    rows = list(map(json.loads, (received + b"".join(chunks)).splitlines()))
    assert [row["id"] for row in rows] == ["a0", "a2", "b1", "b2", "c0", "c2", "c1"]
    assert rows[-1]["text"] == "Replaced."


@pytest.mark.parametrize("path", ["documents", "documents/a2"])
@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_shard_that_is_dropped_during_a_request_is_looked_up_again(filled, monkeypatch, path, is_loaded):
    filled.run("DELETE", "documents/a1")
    before, load = filled.get(path), stored_documents.load_artifact

    def overtaken(*arguments):
        monkeypatch.setattr(stored_documents, "load_artifact", load)
        table = is_loaded and load(*arguments)
        filled.settle()
        return table or load(*arguments)

    monkeypatch.setattr(stored_documents, "load_artifact", overtaken)
    assert filled.get(path) == before
