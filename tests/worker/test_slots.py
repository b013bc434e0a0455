"""Slots bound the CPU."""

import json
import os
import subprocess
import sys
from threading import Barrier, Lock
from time import sleep

import pytest

from termloom_services.vectors import threads
from termloom_services.vectors.threads import run_steps
from termloom_shared.cores import Cores, usable_cores
from termloom_shared.plain import no_progress

V1 = "3:cpuset:/\n2:cpu,cpuacct:/docker/a\n0::/"


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/pod/a", {"pod/cpu.max": "300000 100000", "pod/a/cpu.max": "800000 100000"}, 3),
        (V1, {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        (V1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        (None, {}, 64),
    ],
)
def test_a_quota_lowers_the_cores(tmp_path, monkeypatch, groups, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    texts = {"proc/self/cgroup": groups} if groups else {}
    for name, text in (texts | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert usable_cores(tmp_path) == expected


@pytest.fixture
def busy(monkeypatch):
    """The counts of a worker with three slots. The test is a job in its first process."""
    counts, cores = [0, 0], Cores()
    cores.share(3, counts, 0)
    monkeypatch.setattr(threads, "cores", cores)
    with cores.job():
        yield counts
    assert counts[0] == 0


class Gauge:
    """A step that notes how many run beside it."""

    def __init__(self):
        self.now, self.seen, self._lock = 0, {}, Lock()

    def __call__(self, number):
        with self._lock:
            self.now += 1
            self.seen[number] = self.now
        sleep(0.002)
        with self._lock:
            self.now -= 1


@pytest.mark.parametrize("others", [0, 1, 2, 3])
def test_steps_take_the_idle_slots_and_no_more(busy, others):
    busy[1], allowed = others, max(1, 3 - others)
    gauge, together = Gauge(), Barrier(allowed, timeout=20)
    run_steps(lambda number: (together.wait(), gauge(number)), 12, no_progress, threads=50)
    assert len(gauge.seen) == 12 and max(gauge.seen.values()) <= allowed


def test_steps_make_way_for_other_jobs_and_spread_again(busy):
    gauge, together = Gauge(), Barrier(3, timeout=20)

    def step(number):
        if not 3 <= number < 20:
            together.wait()
        if number < 3:
            busy[1] = 2
        gauge(number)
        if number == 19:
            busy[1] = 0

    run_steps(step, 23, no_progress)
    assert {gauge.seen[number] for number in range(3, 20)} == {1}


def test_steps_within_steps_share_the_slots(busy):
    gauge = Gauge()
    run_steps(lambda outer: run_steps(lambda inner: gauge((outer, inner)), 9, no_progress), 4, no_progress)
    assert len(gauge.seen) == 36 and max(gauge.seen.values()) <= 3


def test_a_failure_gives_the_cores_back(busy):
    with pytest.raises(ZeroDivisionError):
        run_steps(lambda number: 1 / (number - 5), 20, no_progress)
    assert busy == [1, 0]


def test_a_library_gets_the_idle_slots(busy):
    busy[1] = 1
    with threads.cores.threads() as first, threads.cores.threads() as second:
        assert (first, second, busy) == (2, 1, [2, 1])


POOL = """
import json, os
from celery.concurrency.prefork import process_initializer
from termloom_shared.cores import cores
from termloom_worker.app import app
from termloom_worker.slots import offer_cores

def die_in_a_job():
    with cores.job():
        cores.borrow()
        os._exit(1)

def hold_a_core():
    cores.borrow()
    import pyarrow, scipy.linalg, threadpoolctl
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    return {"limit": cores.limit, "pools": sorted({*pools, pyarrow.cpu_count()})}

if __name__ == "__main__":
    import billiard
    from billiard.pool import Pool
    offer_cores(app, slots=1, processes=1)
    pool = Pool(1, process_initializer, (app, "test"), context=billiard.get_context("spawn"))
    pool.apply_async(die_in_a_job, lost_worker_timeout=0.1)
    found = pool.apply_async(hold_a_core).get(30)
    print(json.dumps({**found, "busy": list(app.conf.termloom_cores[1])}), flush=True)
    pool.terminate()
"""


def test_a_pool_process_shares_its_count_and_starts_no_pools(tmp_path):
    """It replaces one that died in a job, whose count must not remain."""
    (tmp_path / "pool.py").write_text(POOL)
    unused = {
        f"TERMLOOM_{name}_URL": f"redis+socket://{tmp_path}/none" for name in ("REDIS", "DATABASE", "STORE")
    }
    wide = unused | {"OMP_NUM_THREADS": "8", "OPENBLAS_NUM_THREADS": "8"}
    ran = subprocess.run(
        [sys.executable, tmp_path / "pool.py"],
        env=os.environ | wide,
        capture_output=True,
        text=True,
        check=False,
    )
    assert json.loads(ran.stdout or "null") == {"limit": 1, "pools": [1], "busy": [1]}, ran.stderr
