"""The faults. Each touches only the processes, links and small file systems that its cluster has made."""

import errno
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Lock, Thread

import psutil
from sqlalchemy import select

from termloom_shared.outages import Outage
from termloom_shared.records.jobs import JobRecord, JobState
from tests.cluster.links import Link
from tests.waiting import eventually

WORKERS = ("batch-1", "batch-2", "interactive")
LINKED = (*WORKERS, "api")
DISKS = (*LINKED, "postgres", "s3")
# Once a write to its LevelDB has failed, SeaweedFS repeats that error until it is restarted, and may log it
# only later. If it has seen the disk full, it takes no files for another minute.
_WEDGED = re.compile(rb"no space left|disk free \S+ < required")
_DISK_SIZE = "8g"  # A ceiling: tmpfs takes only what it holds.
_AIMING_SECONDS = 3
_ORPHAN_SECONDS = 10  # A process that is still starting finds its parent gone only afterwards.


def mount_small_disks(cluster):
    """The caller must have a mount namespace of its own, with which they vanish."""
    for name in DISKS:
        _mount("-t", "tmpfs", "-o", f"size={_DISK_SIZE},mode=755", "tmpfs", cluster[name].volume)


def _mount(*arguments):
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)


class Faults:
    """Each public method is one kind of fault. It returns once the fault is over and its victim is back."""

    def __init__(self, cluster, backends):
        self._cluster, self._backends = cluster, backends
        self._turns = {
            victim: Lock()
            for name, each in cluster.containers.items()
            for victim in (name, *each.links.values())
        }

    def kill_worker(self, chance, seconds):
        with self._victim(self._busy_worker(chance)[0]) as worker:
            worker.kill()
            self._restart(worker, seconds)

    def kill_main_process(self, chance, seconds):
        """Its pool must not go on by itself."""
        with self._victim(self._busy_worker(chance)[0]) as worker:
            main, *pool = worker.processes()
            main.kill()
            time.sleep(seconds)
            with suppress(AssertionError):
                eventually(lambda: not any(map(_is_alive, pool)), _ORPHAN_SECONDS)
            survivors = [process for process in pool if _is_alive(process)]
            worker.kill()
            for process in survivors:
                process.kill()
            self._restart(worker, 0)
            assert not survivors, f"{len(survivors)} processes outlived {worker.name}"

    def kill_job_process(self, chance, seconds):
        self._signal_job_process(chance, signal.SIGKILL)

    def freeze_job_process(self, chance, seconds):
        """It is never thawed."""
        self._signal_job_process(chance, signal.SIGSTOP)

    def freeze_worker(self, chance, seconds):
        """Until its leases have lapsed. Then it goes on as if nothing had happened."""
        self._freeze(self._busy_worker(chance)[0], self._backends.settings.lease_seconds + seconds)

    def drain_worker(self, chance, seconds):
        with self._victim(self._busy_worker(chance)[0]) as worker:
            status = worker.terminate(timeout=120)
            self._restart(worker, 0)
            assert status == 0, f"{worker.name} ended with {status} on SIGTERM"

    def kill_api(self, chance, seconds):
        self._kill("api", seconds)

    def wipe_redis(self, chance, seconds):
        with self._victim("valkey"):
            for _ in range(5):
                self._backends.broker.redis.flushall()
                time.sleep(seconds / 5)

    def kill_redis(self, chance, seconds):
        self._kill("valkey", seconds)

    def freeze_redis(self, chance, seconds):
        self._freeze("valkey", seconds)

    def kill_database(self, chance, seconds):
        self._kill("postgres", seconds)

    def freeze_database(self, chance, seconds):
        self._freeze("postgres", seconds)

    def kill_store(self, chance, seconds):
        self._kill("s3", seconds)

    def freeze_store(self, chance, seconds):
        self._freeze("s3", seconds)

    def cut_links(self, chance, seconds):
        self._partition(Link.cut, self._some_links(chance), seconds)

    def stall_links(self, chance, seconds):
        self._partition(Link.stalled, self._some_links(chance), seconds)

    def lose_answers(self, chance, seconds):
        self._partition(Link.losing_answers, self._some_links(chance), seconds)

    def isolate_worker(self, chance, seconds):
        """It goes on working while its leases lapse, and what it has sent meanwhile arrives afterwards."""
        worker = self._cluster[self._busy_worker(chance)[0]]
        self._partition(Link.stalled, worker.links.values(), self._backends.settings.lease_seconds + seconds)

    def duplicate_messages(self, chance, seconds):
        """Of jobs that are waiting, running or over."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for job in self._jobs(select(JobRecord).order_by(JobRecord.number.desc()).limit(8)):
                self._backends.broker.send(job.id, job.queue)
            time.sleep(0.5)

    def fill_cache_disk(self, chance, seconds):
        self._fill(chance.choice(LINKED), seconds)

    def fill_store_disk(self, chance, seconds):
        self._fill("s3", seconds)

    def fill_database_disk(self, chance, seconds):
        self._fill("postgres", seconds)

    def damage_cache(self, chance, seconds):
        """Files are replaced, as what has been mapped and checked is beyond any later check."""
        with self._victim(chance.choice(WORKERS)) as worker:
            for path in worker.volume.glob("artifacts/entries/*/*.*"):
                with suppress(FileNotFoundError):
                    damaged = worker.volume / "damaged"
                    damaged.write_bytes(path.read_bytes()[::-1])
                    damaged.replace(path)

    @contextmanager
    def _victim(self, name):
        with self._turns[name]:
            yield self._cluster[name]

    def _kill(self, name, seconds):
        with self._victim(name) as container:
            container.kill()
            self._restart(container, seconds)

    def _restart(self, container, seconds):
        time.sleep(seconds)
        container.start()
        container.await_healthy()
        self._await_store(container)

    def _freeze(self, name, seconds):
        with self._victim(name) as container:
            container.send(signal.SIGSTOP)
            container.send(signal.SIGSTOP)  # And any that was being started.
            time.sleep(seconds)
            container.send(signal.SIGCONT)

    def _some_links(self, chance):
        """One to each service, from the API or a worker."""
        return [self._cluster[chance.choice(LINKED)].links[name] for name in self._cluster["api"].links]

    def _partition(self, failure, links, seconds):
        with ExitStack() as stack:
            for link in links:  # Always in the services' order, so no two faults wait for each other.
                stack.enter_context(self._turns[link])
                stack.enter_context(failure(link))
            time.sleep(seconds)

    def _fill(self, name, seconds):
        with self._victim(name) as container:
            _mount("-o", f"remount,size={shutil.disk_usage(container.volume).used + 2**25}", container.volume)
            filler, deadline = container.volume / "filler", time.monotonic() + seconds
            with filler.open("wb", buffering=0) as file:
                while time.monotonic() < deadline:
                    try:
                        file.write(bytes(2**20))
                    except OSError as error:
                        assert error.errno == errno.ENOSPC
                        time.sleep(0.02)
            filler.unlink()
            _mount("-o", f"remount,size={_DISK_SIZE}", container.volume)
            if not container.is_running and name == "postgres":  # It gives up when its log cannot grow.
                self._restart(container, 0)
            self._await_store(container)

    def _await_store(self, container):
        """SeaweedFS answers its health check some time before it takes files."""
        deadline = time.monotonic() + 180
        while container.name == "s3":
            if _WEDGED.search(container.log_since_start()):
                container.kill()
                container.start()
            with suppress(Outage):
                self._backends.store.put("probes/harness", [b"file"])
                return
            assert time.monotonic() < deadline, "SeaweedFS takes no files"
            time.sleep(0.5)

    def _signal_job_process(self, chance, number):
        name, pid = self._busy_worker(chance)
        with self._victim(name) as worker, suppress(psutil.NoSuchProcess):
            pool = [
                process for process in worker.processes()[1:] if "spawn_main" in " ".join(process.cmdline())
            ]
            for process in [process for process in pool if process.pid == pid] or pool[:1]:
                process.send_signal(number)

    def _busy_worker(self, chance):
        """A worker's name and the process in which it runs a job, if one does soon."""
        order, deadline = chance.sample(WORKERS, len(WORKERS)), time.monotonic() + _AIMING_SECONDS
        while time.monotonic() < deadline:
            running = select(JobRecord).where(
                JobRecord.state == JobState.RUNNING, JobRecord.kind != "cleanup"
            )
            pids = {job.pid for job in self._jobs(running)}
            for name in order:
                for process in self._cluster[name].processes():
                    if process.pid in pids and not self._turns[name].locked():
                        return name, process.pid
            time.sleep(0.05)
        return order[0], None

    def _jobs(self, query):
        with suppress(Outage), self._backends.database.read() as session:
            return session.scalars(query).all()
        return []


KINDS = [name for name in vars(Faults) if not name.startswith("_")]
# Their victims are out for so long that no work would get done if they came as often as the others.
EVERY_NTH_ROUND = {"kill_store": 4, "fill_store_disk": 4, "freeze_worker": 2, "isolate_worker": 2}


@contextmanager
def killing_steps(cluster, backends, kinds):
    """Meanwhile kills a process in the middle of a build's step of each kind, as soon as one is caught."""
    left, ended = set(kinds), Event()

    def running():
        with suppress(Outage), backends.database.read() as session:
            steps = select(JobRecord.pid, JobRecord.params).filter_by(state=JobState.RUNNING, kind="step")
            jobs = session.execute(steps).all()
            return {pid: kind for pid, params in jobs for kind in left if kind in params.get("step", "")}
        return {}

    def aim():
        listed_at, own = 0, {}
        while left and not ended.wait(0.015):
            if time.monotonic() - listed_at > 1:  # Listing them takes longer than a step.
                own = {one.pid: one for name in WORKERS for one in cluster[name].processes()}
                listed_at = time.monotonic()
            for pid, kind in running().items():
                with suppress(psutil.NoSuchProcess, KeyError):
                    own[pid].kill()
                    left.discard(kind)

    thread = Thread(target=aim, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
