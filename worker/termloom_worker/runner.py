"""Claims a job, runs it, and records how it ended."""

import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from importlib import import_module
from typing import TypeVar, get_type_hints

from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import Session

from termloom_shared.backends import Backends
from termloom_shared.errors import DomainError, Unavailable
from termloom_shared.ledger.ledger import LeaseLost
from termloom_shared.ledger.params import Quotes, StepParams
from termloom_shared.logs import log_context, masked_logs
from termloom_shared.outages import Outage, is_outage
from termloom_shared.records.jobs import BATCH, JobRecord
from termloom_worker.freshness import leave_deleted_text
from termloom_worker.full_disk import admit
from termloom_worker.memory import release_freed_memory, retire_above
from termloom_worker.running import RunningJob, Suspended

T = TypeVar("T")

_LARGE_JOB_SECONDS = 0.25
# KiB. An analyzer keeps every spelling that it has met, and the steps of a build need that room.
_MOST_AFTER_A_STEP = 330_000
_MAX_OUTAGES = 360  # About an hour of trying.
_MAX_RACES = 3

log = logging.getLogger(__name__)


@cache
def process_backends() -> Backends:
    return Backends()


def run_job(job_id: str, worker_id: str) -> None:
    backends = process_backends()
    claimed = _persist(
        backends.database.guarded,
        lambda session: backends.ledger.claim(session, job_id, worker_id, os.getpid()),
    )
    if claimed is None:
        return
    job = RunningJob(backends, claimed)
    with log_context(job_id=job_id, request_id=claimed.request_id), masked_logs(job.mask_line):
        started, used = time.monotonic(), time.process_time()
        try:
            _attempt(job, claimed)
        except Suspended:
            pass
        except LeaseLost:
            _persist(
                partial(backends.database.write, job.corpus_id),
                lambda session: backends.ledger.let_go(session, job_id, worker_id, os.getpid()),
            )
        except BaseException:
            # Such as a library's panic. While this process lives, its job would seem to be running.
            log.critical("The job could not be ended; leaving it to the keeper", exc_info=True)
            os._exit(1)
        fields = {
            "kind": claimed.kind,
            "epoch": claimed.epoch,
            "seconds": round(time.monotonic() - started, 3),
            "cpu_seconds": round(time.process_time() - used, 3),
            **({"step": claimed.params["step"]} if "step" in claimed.params else {}),
        }
        log.info("Ran a job", extra={"fields": fields})
    backends.broker.send_counters()
    if claimed.queue == BATCH and time.monotonic() - started > _LARGE_JOB_SECONDS:
        backends.cache.close_all()
        release_freed_memory()
        if claimed.kind == StepParams.kind:
            retire_above(_MOST_AFTER_A_STEP)


def _attempt(job: RunningJob, claimed: JobRecord) -> None:
    backends, ledger = job.backends, job.backends.ledger

    def record(outcome: Callable[[Session, JobRecord], None]) -> None:
        if not job.finished:
            _persist(job.write, lambda session: outcome(session, job.record))

    try:
        admit(backends, claimed)
        run = import_module(f"termloom_worker.jobs.{claimed.kind}").run
        params = get_type_hints(run)["params"](**claimed.params)
        # A round cannot wait for a build, so its answer is redacted instead.
        if claimed.model_id and claimed.queue == BATCH and params.quotes == Quotes.CORPUS:
            leave_deleted_text(job)
        with _temporary_files_in_scratch(backends, claimed):
            result = run(job, params)
        if claimed.parent_id and not job.finished:
            _persist(backends.database.guarded, lambda session: ledger.succeed(session, claimed, result))
        else:
            record(lambda session, row: ledger.succeed(session, row, result))
    except Exception as error:
        if is_outage(error) and claimed.outages < _MAX_OUTAGES:
            log.warning("Putting the job back after an outage: %s", error)
            record(ledger.postpone)
        elif isinstance(error, NoResultFound) and claimed.outages < _MAX_RACES:
            log.warning("Putting the job back, as what it was reading has been replaced", exc_info=error)
            record(ledger.postpone)
        else:
            failure = _as_failure(error, claimed)
            record(lambda session, row: ledger.fail(session, row, failure))


@contextmanager
def _temporary_files_in_scratch(backends: Backends, claimed: JobRecord) -> Iterator[None]:
    """Readers of files make copies, which a killed process would leave in the system's folder for good."""
    if not claimed.params.keys() & {"upload", "url"}:
        yield
        return
    with backends.cache.scratch() as folder:
        usual, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = usual


def _as_failure(error: Exception, job: JobRecord) -> DomainError:
    if isinstance(error, DomainError):
        return error
    log.error("The job failed", exc_info=error)
    if is_outage(error):
        return Unavailable(
            "storage_unavailable", "The disk, database or object store stayed full or unreachable."
        )
    if isinstance(error, MemoryError):
        return Unavailable("out_of_memory", f"The {job.kind} step ran out of memory. Give the worker more.")
    return DomainError(
        "internal_error",
        f"The {job.kind} step met an unexpected {type(error).__name__}. "
        f"The worker's log has it under job {job.id}.",
    )


def _persist(transaction: Callable[[], AbstractContextManager[Session]], change: Callable[[Session], T]) -> T:
    """Waits out a database outage: while this process lives, nobody else will settle its job."""
    while True:
        try:
            with transaction() as session:
                return change(session)
        except Outage as error:
            log.warning("%s; trying again", error)
            time.sleep(1)
