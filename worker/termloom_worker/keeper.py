"""Heartbeats and housekeeping, in the worker's main process, where no job's code can hold the GIL."""

import logging
import threading
import time
from contextlib import suppress

import psutil
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from termloom_shared.backends import Backends
from termloom_shared.database import now
from termloom_shared.ledger.reaper import reap_lapsed, resend_unclaimed
from termloom_shared.records.jobs import BATCH, Job, Worker

_TICK_SECONDS = 1.0
_STOP_GRACE_SECONDS = 1.5  # For a cancelled job to notice by itself, which saves starting a new process.
_DRAIN_SECONDS = 3.0
_SWEEP_SECONDS = 30
_CLEANUP_SECONDS = 3600

log = logging.getLogger(__name__)


class Keeper(threading.Thread):
    def __init__(self, backends: Backends, worker: Worker) -> None:
        super().__init__(name="keeper", daemon=True)
        self._backends, self._worker = backends, worker
        self._lease = backends.settings.lease_seconds
        self._drain_deadline: float | None = None
        self._connected_since = self._ticked_at = time.monotonic()
        self._next_sweep = self._next_cleanup = self._ticked_at + _SWEEP_SECONDS

    def drain(self) -> None:
        """Takes no more jobs, and hands back those that do not end soon."""
        self._drain_deadline = self._drain_deadline or time.monotonic() + _DRAIN_SECONDS

    def leave(self) -> None:
        self._drain_deadline = time.monotonic()
        self._tick()

    def run(self) -> None:
        while True:
            try:
                self._tick()
            except Exception as error:
                log.warning("The heartbeat failed: %s", error)
                self._connected_since = time.monotonic()
            time.sleep(_TICK_SECONDS)

    def _tick(self) -> None:
        ledger = self._backends.ledger
        with self._backends.database.write() as session:
            moment = time.monotonic()
            if moment - self._ticked_at > self._lease / 2:
                self._connected_since = moment
            self._ticked_at = moment
            self._announce(session)
            jobs = session.scalars(select(Job).where(Job.worker_id == self._worker.id)).all()
            to_stop = [process for job in jobs if (process := self._watch(session, job))]
            # After an outage every lease has lapsed. Give their holders time to renew them.
            if moment - self._connected_since > self._lease / 3:
                reap_lapsed(session, ledger)
            resend_unclaimed(session)
            ledger.dispatch(session)
            if self._worker.queue == BATCH and moment > self._next_cleanup:
                self._next_cleanup = moment + _CLEANUP_SECONDS
                ledger.request_cleanup(session, None)
        for process in to_stop:
            with suppress(psutil.Error):
                process.kill()
        if moment > self._next_sweep:
            self._next_sweep = moment + _SWEEP_SECONDS
            self._backends.sweep_cache()

    def _announce(self, session: Session) -> None:
        if self._drain_deadline:
            session.execute(delete(Worker).where(Worker.id == self._worker.id))
        else:
            self._worker.alive_until = now(session) + self._lease
            session.merge(self._worker)

    def _watch(self, session: Session, job: Job) -> psutil.Process | None:
        """Renews the job's lease, or takes the job away and gives the process that has to be stopped."""
        ledger, process = self._backends.ledger, _pool_process(job.pid)
        if job.finished:
            if now(session) - (job.finished_at or 0) < _STOP_GRACE_SECONDS:
                return None
            ledger.let_go(session, job.id, self._worker.id, job.pid or 0)
        elif self._drain_deadline and (process is None or time.monotonic() >= self._drain_deadline):
            ledger.put_back(session, job)
        elif process is None or process.status() == psutil.STATUS_STOPPED:
            log.warning("The process of job %s has died or is frozen", job.id)
            ledger.count_crash(session, job)
        else:
            job.lease_until = now(session) + self._lease
            return None
        return process


def _pool_process(pid: int | None) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.ppid() == psutil.Process().pid and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
