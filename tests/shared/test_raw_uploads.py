"""Raw uploads leave the store, a folder or SeaweedFS, however they end. No queue runs here."""

import os
import random
import shutil
import time
from functools import partial
from unittest import mock

import obstore
import pytest
from sqlalchemy import select

from termloom_shared.cleanup import clean_corpus, clean_everything, retire_corpus
from termloom_shared.errors import DomainError, Unavailable
from termloom_shared.ledger.ledger import Order, find_job
from termloom_shared.ledger.params import UploadParams
from termloom_shared.records.artifacts import Garbage, Hold
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.storage.store import Store
from termloom_shared.storage.uploads import RawUploads
from tests.cluster.loopback import Cluster
from tests.needs import need

MIB = 2**20
ON_S3 = [pytest.mark.slow, pytest.mark.extras]


@pytest.fixture(scope="module")
def seaweedfs():
    need(shutil.which("wget"), "wget, for the compose file's health checks")
    with Cluster(only=["s3"]) as cluster:
        [port] = (word.partition("=")[2] for word in cluster["s3"].command if word.startswith("-s3.port="))
        given = {name: value for name, value in cluster["s3"].environment.items() if name.startswith("AWS_")}
        given |= {
            "AWS_ENDPOINT": f"http://127.0.0.1:{port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
        }
        with mock.patch.dict(os.environ, given):
            yield Store("s3://termloom")


@pytest.fixture(params=["folder", pytest.param("s3", marks=ON_S3)])
def backends(request, backends):
    if request.param == "s3":
        backends.store = request.getfixturevalue("seaweedfs")
    with backends.database.write() as session:
        session.add(CorpusRecord(id="c", workspace="w", name="c"))
    return backends


def stored(backends):
    if backends.store.folder:
        return [path for path in backends.store.folder.rglob("*") if path.is_file()]
    return [key for batch in backends.store.keys("corpora") for key in batch]


def reserve(backends):
    with backends.database.write() as session:
        return backends.uploads.reserve(session, "c")


def pass_time(backends, seconds):
    with backends.database.write() as session:
        for row in session.scalars(select(Garbage)):
            row.not_before -= seconds


def submitted(backends):
    with backends.uploads.receiving(prefix := reserve(backends)):
        files = {"data": backends.store.put(f"{prefix}/data", [b"raw"])}
        with backends.database.write() as session:
            artifact = backends.uploads.publish(session, "c", prefix, files)
            artifact.job_id = backends.ledger.submit(session, Order(UploadParams(upload=artifact.id)), "c").id
    backends.uploads.sweep()
    assert stored(backends)
    return artifact.job_id


def test_an_upload_that_breaks_off_leaves_nothing(backends):
    def body():
        yield from [bytes(MIB)] * 26
        assert stored(backends)  # The parts of a multipart upload would be hidden.
        raise ConnectionError

    with pytest.raises(ConnectionError), backends.uploads.receiving(prefix := reserve(backends)):
        backends.store.put(f"{prefix}/data", body())
    assert not stored(backends)


def test_an_upload_lives_as_long_as_its_process_and_less_than_a_minute_more(backends):
    other_process = RawUploads(backends.database, backends.store)
    with backends.uploads.receiving(prefix := reserve(backends)):
        files = {"data": backends.store.put(f"{prefix}/data", [bytes(9 * MIB)])}
        for _ in range(3):
            pass_time(backends, 20)
            backends.uploads.renew()
            other_process.sweep()
        assert stored(backends)
        pass_time(backends, 50)
        other_process.sweep()
        assert not stored(backends)

        # The process was only frozen.
        backends.store.put(f"{prefix}/more", [b"raw"])
        backends.uploads.renew()
        other_process.sweep()
        assert not stored(backends)
        with pytest.raises(Unavailable, match="Send it again"), backends.database.write() as session:
            backends.uploads.publish(session, "c", prefix, files)


@pytest.mark.parametrize("end", ["success", "failure", "cancel", "cancel during an archive's download"])
def test_an_upload_goes_when_its_job_has_ended(backends, end):
    job_id = submitted(backends)
    with backends.database.write() as session:
        job = find_job(session, job_id)
        if end == "success":
            backends.ledger.succeed(session, job, {})
        elif end == "failure":
            backends.ledger.fail(session, job, DomainError("worker_lost", ""))
        else:
            backends.ledger.cancel(session, job)
        session.add(Hold(corpus_id="c", until=time.time() + 600))
    if "archive" in end:
        clean_corpus(backends, "c")
    backends.uploads.sweep()
    assert not stored(backends)


@pytest.mark.parametrize("first", [clean_everything, lambda backends: backends.uploads.sweep()])
def test_an_upload_goes_with_its_corpus(backends, first):
    submitted(backends)
    with backends.database.write() as session:
        retire_corpus(session, backends.ledger, session.get_one(CorpusRecord, "c"))
    first(backends)
    assert not stored(backends)


@pytest.mark.parametrize("size", [pytest.param(n, marks=ON_S3) for n in (0, 8 * MIB, 16 * MIB, 25 * MIB + 1)])
def test_files_read_back_from_pieces_and_from_one_object(seaweedfs, size):
    content = random.Random(size).randbytes(size)
    entry = seaweedfs.put("files/new", [content[:5], content[5:]])
    obstore.put(seaweedfs._store, "files/as-0.1.0-wrote-it", content)
    for name in ("new", "as-0.1.0-wrote-it"):
        assert b"".join(seaweedfs.stream(f"files/{name}", entry)) == content
    seaweedfs.delete("files")


@pytest.mark.parametrize("piece", [pytest.param(key, marks=ON_S3) for key in ("a", "a=1", "a=2")])
def test_a_piece_that_is_cut_short_or_missing_is_noticed(seaweedfs, piece):
    entry = seaweedfs.put("files/a", [bytes(17 * MIB)])
    for damage in (partial(obstore.put, file=b"short"), obstore.delete):
        damage(seaweedfs._store, f"files/{piece}")
        with pytest.raises(DomainError, match="missing or damaged"):
            list(seaweedfs.stream("files/a", entry))
    seaweedfs.delete("files")
