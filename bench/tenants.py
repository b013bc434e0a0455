"""The rate of jobs with 64 slots, and judgements beside another corpus's import: `python -m bench.tenants`.

It needs no data. It runs the compose file's PostgreSQL and Valkey on loopback, with a folder as the store.
`--before FOLDER` also measures another checkout, which must have its own .venv.
"""

import argparse
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import psutil
from sqlalchemy import text

import termloom
from bench.common import print_header, print_row
from bench.judgements import TERMS, write_list
from termloom_shared.cores import ONE_THREAD
from termloom_shared.database import Database
from tests.cluster.loopback import Cluster

WORKERS, SLOTS = 8, 8
IDLE_JOBS = str(Path(__file__).with_name("idle_jobs.py"))
_LONGEST_SECONDS = 300
_WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
_PARENTS = "FROM jobs WHERE kind = 'probe' AND parent_id IS NULL"
_RESUMPTION = f"""
    SELECT avg(finished_at - (SELECT max(finished_at) FROM jobs AS child WHERE parent_id = jobs.id))
    {_PARENTS}
"""


class Deployment:
    """One checkout's processes, on a database of their own."""

    def __init__(self, cluster: Cluster, python: str, name: str) -> None:
        self.cluster, self.python = cluster, python
        with Database(cluster.database_url).guarded() as session:
            session.execute(text(f"CREATE DATABASE {name}"))
        url = f"{cluster.database_url.rpartition('/')[0]}/{name}"
        self.database = Database(url)
        (store := cluster.folder / name).mkdir()
        self._environment = {
            **cluster["migrate"].environment,
            **ONE_THREAD,
            "TERMLOOM_DATABASE_URL": url,
            "TERMLOOM_STORE_URL": store.as_uri(),
            "TERMLOOM_API_KEY": cluster.key,
            "TERMLOOM_BATCH_SLOTS": str(SLOTS),
            "TERMLOOM_LOG_LEVEL": "error",
        }
        self.run("-m", "termloom_deploy.steps", "migrate")

    def run(self, *arguments: str) -> None:
        subprocess.run([self.python, "-P", *arguments], env=self._environment, check=True)

    @contextmanager
    def running(self, *arguments: str) -> Iterator[None]:
        main = psutil.Popen([self.python, "-P", *arguments], env=self._environment, start_new_session=True)
        try:
            yield
        finally:
            for process in (main, *main.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            main.wait()

    def value(self, query: str) -> Any:
        with self.database.guarded() as session:
            return session.scalar(text(query))


def polling(is_done: Callable[[], object], pause: float = 0.2) -> Iterator[None]:
    deadline = time.monotonic() + _LONGEST_SECONDS
    while not is_done():
        assert time.monotonic() < deadline, "It takes too long."
        yield
        time.sleep(pause)


def cpu_seconds() -> float:
    """Of the workers, PostgreSQL and Valkey."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def run_idle_jobs(deployment: Deployment, corpora: int, jobs: int) -> dict[str, float]:
    deployment.value("WITH gone AS (DELETE FROM jobs WHERE kind = 'probe') SELECT 1")
    cpu = cpu_seconds()
    deployment.run(IDLE_JOBS, "submit", str(corpora), str(jobs // corpora))
    unfinished = f"SELECT count(*) {_PARENTS} AND finished_at IS NULL"
    waiting = [deployment.value(_WAITING) for _ in polling(lambda: not deployment.value(unfinished))]
    cpu = cpu_seconds() - cpu
    ended = deployment.value("SELECT count(*) FROM jobs WHERE parent_id IS NOT NULL AND state = 'succeeded'")
    assert ended == jobs // corpora * corpora
    return {
        "jobs a second": ended / deployment.value(f"SELECT max(finished_at) - min(started_at) {_PARENTS}"),
        "CPU ms a job": 1000 * cpu / ended,
        "processes waiting for a lock, mean": statistics.fmean(waiting or [0]),
        "ms from the last child's end to its parent's": 1000 * deployment.value(_RESUMPTION),
    }


def job_rates(deployment: Deployment, jobs: int) -> dict[str, float]:
    figures = {}
    with ExitStack() as workers:
        for _ in range(WORKERS):
            workers.enter_context(deployment.running(IDLE_JOBS, "batch"))
        list(polling(lambda: deployment.value("SELECT count(*) FROM workers") == WORKERS))
        run_idle_jobs(deployment, 16, jobs // 2)  # Each slot connects and prepares its statements.
        for corpora, label in ((1, "One corpus"), (16, "16 corpora")):
            measured = run_idle_jobs(deployment, corpora, jobs)
            figures |= {f"{label}: {name}": figure for name, figure in measured.items()}
    deployment.value("WITH gone AS (DELETE FROM workers) SELECT 1")
    return figures


def judgement_times(deployment: Deployment) -> dict[str, float]:
    cluster, chance, numbers = deployment.cluster, random.Random(0), count()
    terms = [f"{''.join(chance.choices(ascii_lowercase, k=9))} {number}" for number in range(TERMS)]
    api = deployment.running("-m", "termloom_api", "--bind", cluster.url.removeprefix("http://"))
    with api, deployment.running(IDLE_JOBS, "batch"), termloom.Client(cluster.url, cluster.key) as client:
        list(polling(lambda: deployment.value("SELECT count(*) FROM workers")))
        importing = client.corpora.create("importing").sets
        importing.import_files("warm", [write_list(str(cluster.folder), terms[:10])]).wait()
        judged = client.corpora.create("judging").sets.put("small", terms[:10])

        def judge() -> float:
            started = time.perf_counter()
            judged.judge(accept=[f"term {next(numbers)}"])
            return 1000 * (time.perf_counter() - started)

        until = time.monotonic() + 5
        alone = [judge() for _ in polling(lambda: time.monotonic() > until, 0.05)][10:]
        job = importing.import_files("large", [write_list(str(cluster.folder), terms)])
        beside = [judge() for _ in polling(lambda: job.reload().finished, 0.05)]
        job.wait()
    return {
        f"A judgement {when}: {name} ms": summary(times)
        for when, times in (("alone", alone), ("beside the import", beside))
        for name, summary in (("median", statistics.median), ("slowest", max))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path)
    parser.add_argument("--jobs", type=int, default=1600)
    parser.add_argument("--only", choices=("jobs", "judgements"))
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the services are stopped.
    pythons = {"before": str(options.before / ".venv/bin/python")} if options.before else {}
    columns = {}
    with Cluster(only=["postgres", "valkey", "migrate"]) as cluster:
        for name, python in (pythons | {"now": sys.executable}).items():
            deployment = Deployment(cluster, python, name)
            columns[name] = job_rates(deployment, options.jobs) if options.only != "judgements" else {}
            columns[name] |= judgement_times(deployment) if options.only != "jobs" else {}
    print_header("Measure", *map(str.capitalize, columns))
    for measure in columns["now"]:
        print_row(measure, *(f"{column[measure]:,.1f}" for column in columns.values()))


if __name__ == "__main__":
    main()
