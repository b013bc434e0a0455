"""Single faults whose outcome is to be seen exactly. harness.py has the many that overlap."""

import os
import shutil
import signal
import time
from contextlib import suppress
from unittest import mock

import httpx
import psutil
import pytest
from sqlalchemy import select

import termloom
from termloom_shared.records.jobs import JobRecord, JobState
from tests.cluster.loopback import Cluster
from tests.needs import need
from tests.sample import write_reports
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.extras]

SLOW_TRAINING = {"dimensions": 1000, "epochs": 100, "window": 50}


@pytest.fixture(scope="module")
def cluster():
    need(shutil.which("wget"), "wget, for the compose file's health checks")
    with Cluster({"TERMLOOM_MAX_ATTEMPTS": "3"}) as running:
        yield running


@pytest.fixture(scope="module")
def backends(cluster):
    with mock.patch.dict(os.environ):
        yield cluster.backends()


@pytest.fixture(scope="module")
def corpus(cluster, tmp_path_factory):
    file = write_reports(tmp_path_factory.mktemp("reports") / "reports.jsonl", 20_000)
    corpus = termloom.Client(cluster.url, cluster.key).corpora.create("reports", [file], "en", "plain")
    corpus.build().wait(300)
    return corpus


def running(backends, *conditions):
    with backends.database.read() as session:
        return session.scalar(select(JobRecord).where(JobRecord.state == JobState.RUNNING, *conditions))


def long_step(backends):
    """One that has been going for a while and still is."""
    return eventually(
        lambda: running(
            backends,
            JobRecord.stage == "training",
            JobRecord.started_at < time.time() - 3,
            JobRecord.done > 0,
        ),
        120,
    )


def busy_cores(cluster):
    processes = [process for name in ("batch-1", "batch-2") for process in cluster[name].processes()]

    def used():
        total = 0
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total

    before = used()
    time.sleep(1)
    return used() - before


def test_nothing_listens_or_connects_beyond_loopback(cluster, corpus):
    sockets = [
        one
        for each in cluster.containers.values()
        for process in each.processes()
        for one in process.net_connections()
    ]
    assert {address.ip for one in sockets for address in (one.laddr, one.raddr) if address} == {"127.0.0.1"}


def test_the_store_asks_for_credentials(cluster, corpus):
    assert (
        httpx.get(f"{cluster['api'].environment['AWS_ENDPOINT']}/termloom", trust_env=False).status_code
        == 403
    )


def test_a_file_of_many_pieces_goes_through_the_store(backends):
    content = os.urandom(20 * 2**20 + 1)
    entry = backends.store.put("probes/large/file", [content])
    assert b"".join(backends.store.stream("probes/large/file", entry)) == content


def test_a_damaged_cached_file_is_fetched_again(cluster, corpus):
    before = corpus.expand(["cocaine", "heroin"], limit=5)
    for path in cluster["interactive"].volume.glob("artifacts/entries/*/*.npy"):
        with path.open("r+b") as file:
            file.seek(path.stat().st_size // 2)
            file.write(b"\xff" * (path.stat().st_size // 4))
    assert corpus.expand(["cocaine", "heroin"], limit=6).candidates[:5] == before.candidates
    assert "is damaged; fetching it again" in cluster["interactive"].log.read_text()


def test_sigterm_hands_work_over_and_cancel_stops_it_within_five_seconds(cluster, backends, corpus):
    job = corpus.train(**SLOW_TRAINING)
    step = long_step(backends)
    [worker] = [
        each for each in cluster.containers.values() if step.pid in [one.pid for one in each.processes()]
    ]
    assert worker.terminate(timeout=25) == 0
    moved = eventually(lambda: running(backends, JobRecord.id == step.id, JobRecord.epoch > step.epoch), 60)
    assert moved.worker_id != step.worker_id and moved.crashes == 0

    eventually(lambda: busy_cores(cluster) > 0.1)
    job.cancel()
    time.sleep(5)
    # A process that had to be killed is replaced, and its successor's start is not the job's work.
    if psutil.pid_exists(moved.pid):
        assert psutil.Process(moved.pid).cpu_percent(interval=1) < 3
    worker.start()


def test_a_shard_that_keeps_killing_its_process_fails_its_job_with_a_reason(cluster, backends, tmp_path):
    file = tmp_path / "long.txt"
    file.write_text(" ".join(f"Sentence {number} is short." for number in range(150_000)))
    client = termloom.Client(cluster.url, cluster.key)
    job = client.corpora.create("fatal", [file], "en", "plain").build()
    pool = [cluster[name] for name in ("batch-1", "batch-2")]
    while not job.reload().finished:
        if step := running(backends, JobRecord.kind == "tokenization"):
            for process in (
                process for worker in pool for process in worker.processes() if process.pid == step.pid
            ):
                process.send_signal(signal.SIGKILL)
        time.sleep(0.02)
    assert job.error["code"] == "worker_lost"
    assert "tokenization step of shard" in job.error["detail"] and "3 times" in job.error["detail"]
    client.corpora.get("fatal").preprocess().wait(300)


def test_liveness_outlasts_readiness(cluster):
    def statuses():
        return [
            httpx.get(f"{cluster.url}/v1/health{path}", trust_env=False).status_code
            for path in ("/live", "/ready", "")
        ]

    cluster["valkey"].kill()
    assert statuses() == [200, 200, 503]
    cluster["postgres"].kill()
    assert statuses() == [200, 503, 503]
    for name in ("valkey", "postgres"):
        cluster[name].start()
    eventually(lambda: statuses() == [200, 200, 200], 60)
