import os
from unittest import mock

import pytest

from termloom_shared.cleanup import clean_corpus
from termloom_shared.errors import DomainError
from termloom_shared.outages import Outage
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.storage import cache as cache_module
from termloom_shared.storage.cache import ArtifactCache
from termloom_shared.storage.publishing import publish, reserve_prefix


@pytest.fixture
def put(backends):
    with backends.database.write() as session:
        session.add(CorpusRecord(id="c", workspace="w", name="c"))

    def stored(content, **options):
        with backends.database.write() as session:
            prefix = reserve_prefix(session, "c", job_id="ended")
        files = {"inner/data": backends.store.put(f"{prefix}/inner/data", [content])}
        with backends.database.write() as session:
            return publish(session, "c", "test", prefix, files, **options)

    return stored


def stored_contents(tmp_path):
    return sorted(path.read_bytes() for path in (tmp_path / "store").rglob("data"))


def test_a_damaged_copy_is_fetched_again(backends, put):
    artifact = put(b"right")
    (backends.cache.fetch(artifact) / "inner/data").write_bytes(b"wrong")
    assert (backends.cache.fetch(artifact) / "inner/data").read_bytes() == b"right"


def test_a_large_copy_is_checked_once_for_a_host_until_it_is_touched(backends, put, monkeypatch):
    content = bytes(2**22)
    artifact, read = put(content), mock.Mock(wraps=cache_module._measure_file)
    backends.cache.fetch(artifact)
    monkeypatch.setattr(cache_module, "_measure_file", read)
    other = ArtifactCache(backends.store, backends.cache.folder, 10**9, backends.counters)
    file = other.fetch(artifact) / "inner/data"
    assert not read.called
    file.write_bytes(content[1:] + b"!")
    assert (other.fetch(artifact) / "inner/data").read_bytes() == content


def test_damage_in_the_store_is_an_error(backends, put, tmp_path):
    artifact = put(b"right")
    (tmp_path / "store" / artifact.prefix / "inner/data").write_bytes(b"wrong")
    with pytest.raises(DomainError, match="damaged"):
        backends.cache.fetch(artifact)


def test_the_cache_drops_what_was_used_longest_ago(backends, put, tmp_path):
    cache = ArtifactCache(backends.store, tmp_path / "small", 250_000, backends.counters)
    artifacts = [put(bytes(100_000)) for _ in range(3)]
    for age, artifact in zip((2000, 1000, 3000), artifacts, strict=True):
        os.utime(cache.fetch(artifact), (age, age))
    cache.sweep(gone=())
    assert set(cache.held()) == {artifacts[0].id, artifacts[2].id}


def test_a_recipe_is_published_once(put):
    assert put(b"first", recipe="r").id == put(b"second", recipe="r").id


def test_cleanup_keeps_only_what_the_current_model_needs(backends, put, tmp_path):
    old, new = put(b"old text"), put(b"new text", recipe="r")
    put(b"old part", source_id=old.id)
    put(b"new part", source_id=new.id)
    put(b"lost race", recipe="r")
    backends.cache.fetch(old)
    with backends.database.write() as session:
        shared = {"corpus_id": "c", "preliminary": False, "revision": 0, "settings": {}, "summary": {}}
        session.add_all(
            CorpusModel(number=n, text_id=text.id, **shared) for n, text in enumerate((old, new), 1)
        )
    clean_corpus(backends, "c")
    assert stored_contents(tmp_path) == [b"new part", b"new text"]
    assert backends.cache.held() == []


def test_a_full_scratch_disk_is_an_outage_even_without_an_errno(backends, monkeypatch):
    with pytest.raises(OSError), backends.cache.scratch():
        raise OSError("9 requested and 4 written")
    monkeypatch.setattr("termloom_shared.storage.cache._FULL_BYTES", 2**62)
    with pytest.raises(Outage), backends.cache.scratch():
        raise OSError("9 requested and 4 written")
