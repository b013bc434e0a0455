"""Heartbeats and housekeeping, in the worker's main process, where no job's code can hold the GIL."""

import logging
import threading
import time
from contextlib import suppress

import psutil
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from termloom_shared.backends import Backends
from termloom_shared.cleanup import is_cleanup_owed
from termloom_shared.database import CLOCK, Busy
from termloom_shared.ledger.dispatch import resend_unclaimed
from termloom_shared.ledger.reaper import (
    announce_worker,
    corpora_with_lapsed_leases,
    drop_lapsed_workers,
    reap_lapsed,
    renew_leases,
)
from termloom_shared.locks import NO_CORPUS
from termloom_shared.logs import log_context
from termloom_shared.outages import Outage
from termloom_shared.records.jobs import BATCH, JobRecord, Worker
from termloom_worker.full_disk import tend_reserve

_TICK_SECONDS = 1.0
_STOP_GRACE_SECONDS = 1.5  # For a cancelled job to notice by itself, which saves starting a new process.
_DRAIN_SECONDS = 3.0
_LOOK_SECONDS, _CLEANUP_SECONDS = 30, 3600

log = logging.getLogger(__name__)


class Keeper(threading.Thread):
    """The thread that renews this worker's leases, stops cancelled jobs and orders the cleanup."""

    def __init__(self, backends: Backends, worker: Worker) -> None:
        super().__init__(name="keeper", daemon=True)
        self._backends, self._worker = backends, worker
        self._lease = backends.settings.lease_seconds
        self._jobs = select(JobRecord).where(JobRecord.worker_id == worker.id)
        self._now = 0.0  # The database's time at the last heartbeat.
        self._drain_deadline: float | None = None
        self._connected_since = self._ticked_at = time.monotonic()
        self._next_cleanup = self._next_look = self._ticked_at + _LOOK_SECONDS
        self._stopped: set[psutil.Process] = set()

    def drain(self) -> None:
        """Takes no more jobs, and hands back those that do not end soon."""
        self._drain_deadline = self._drain_deadline or time.monotonic() + _DRAIN_SECONDS

    def leave(self) -> None:
        self._drain_deadline = time.monotonic()
        with suppress(Outage):  # Its leases will lapse.
            self._tick()

    def run(self) -> None:
        while True:
            try:
                self._kill_frozen_processes()
                if path := self._backends.settings.liveness_file:
                    with suppress(OSError):
                        path.touch()
                if self._worker.queue == BATCH:
                    tend_reserve(self._backends)
                self._tick()
            except Exception as error:
                log.warning("The heartbeat failed: %s", error, exc_info=not isinstance(error, Outage))
                self._connected_since = time.monotonic()
            time.sleep(_TICK_SECONDS)

    def _kill_frozen_processes(self) -> None:
        """Before any transaction, as one of them may hold SQLite's turn to write."""
        stopped = set()
        for process in psutil.Process().children():
            with suppress(psutil.Error):
                if process.status() == psutil.STATUS_STOPPED:
                    stopped.add(process)
                    if process in self._stopped:  # Seen once, it may be waking up along with this one.
                        process.kill()
        self._stopped = stopped

    def _tick(self) -> None:
        database, ledger = self._backends.database, self._backends.ledger
        self._beat()
        database.evict_silent()
        moment = time.monotonic()
        # After an outage every lease has lapsed. Give their holders time to renew them.
        reaping = moment - self._connected_since > self._lease / 3
        with database.guarded() as session:
            troubled = {job.corpus_id for job in session.scalars(self._jobs) if self._is_to_be_taken(job)}
            if reaping:
                troubled |= corpora_with_lapsed_leases(session)
                drop_lapsed_workers(session)
        for corpus_id in troubled:
            with suppress(Busy), database.write(corpus_id or NO_CORPUS, patience=_TICK_SECONDS) as session:
                for job in session.scalars(self._jobs.filter_by(corpus_id=corpus_id)).all():
                    if self._is_to_be_taken(job):
                        with log_context(job_id=job.id, request_id=job.request_id):
                            self._take_away(session, job)
                if reaping:
                    reap_lapsed(session, ledger, corpus_id)
            self._beat()
        with suppress(Busy), database.write(NO_CORPUS, patience=_TICK_SECONDS) as session:
            resend_unclaimed(session)
            ledger.dispatch(session)
            if self._worker.queue == BATCH and moment > self._next_cleanup:
                self._next_cleanup = moment + _CLEANUP_SECONDS
                ledger.request_cleanup(session, None)
            elif self._worker.queue == BATCH and moment > self._next_look:
                self._next_look = moment + _LOOK_SECONDS
                if is_cleanup_owed(session):
                    ledger.request_cleanup(session, None)

    def _beat(self) -> None:
        """It waits for no corpus, so a long transaction costs no job its lease."""
        with self._backends.database.guarded() as session:
            if self._drain_deadline:
                session.execute(delete(Worker).where(Worker.id == self._worker.id))
            else:
                announce_worker(session, self._worker, self._lease)
            renew_leases(session, self._worker.id, self._lease)
            self._now = session.execute(select(CLOCK)).scalar_one()
        moment = time.monotonic()
        if moment - self._ticked_at > self._lease / 2:
            self._connected_since = moment
        self._ticked_at = moment

    def _is_to_be_taken(self, job: JobRecord) -> bool:
        if job.finished:
            return self._now - (job.finished_at or 0) >= _STOP_GRACE_SECONDS
        is_drained = self._drain_deadline is not None and time.monotonic() >= self._drain_deadline
        return is_drained or _pool_process(job.pid) is None

    def _take_away(self, session: Session, job: JobRecord) -> None:
        ledger, process = self._backends.ledger, _pool_process(job.pid)
        if job.finished:
            ledger.let_go(session, job.id, self._worker.id, job.pid or 0)
        elif self._drain_deadline:
            ledger.put_back(session, job)
        else:
            log.warning("The job's process has died")
            ledger.count_crash(session, job)
        # Within the transaction, so that the process cannot have claimed another job meanwhile.
        if process:
            with suppress(psutil.Error):
                process.kill()


def _pool_process(pid: int | None) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.ppid() == psutil.Process().pid and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
