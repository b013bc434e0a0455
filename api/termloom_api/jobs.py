"""Submits jobs and waits for them."""

import time
from contextlib import AbstractContextManager
from typing import Any

from flask import g
from sqlalchemy import Row, bindparam, func, select
from sqlalchemy.orm import Session

from termloom_api.context import backends, context, reading
from termloom_api.idempotency import once
from termloom_shared.database import lock_last
from termloom_shared.errors import NotFound, TooManyRequests
from termloom_shared.ledger.ledger import Order, find_job
from termloom_shared.locks import NO_CORPUS
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import BATCH, INTERACTIVE, UNFINISHED, JobRecord
from termloom_shared.schemas.jobs import MAX_WAIT_SECONDS

# A wake-up is lost when Redis is, so look now and then anyway.
_RECHECK_SECONDS = 2
_BACKLOG_SECONDS = {INTERACTIVE: 1, BATCH: 10}
_BACKLOG = select(func.count()).where(
    JobRecord.state.in_(UNFINISHED),
    JobRecord.queue == bindparam("queue"),
    JobRecord.workspace == bindparam("workspace"),
)
# Polls are most of all requests, and a plain row is much cheaper than a record.
JOB_STATUS = (
    select(
        *(
            JobRecord.id,
            JobRecord.kind,
            JobRecord.workspace,
            JobRecord.state,
            JobRecord.result,
            JobRecord.error,
        ),
        *(
            JobRecord.stage,
            JobRecord.done,
            JobRecord.total,
            JobRecord.finished_at.is_not(None).label("finished"),
        ),
        *(JobRecord.created_at, JobRecord.started_at, JobRecord.stage_started_at, JobRecord.finished_at),
        *(JobRecord.corpus_id, JobRecord.revision, JobRecord.purged_revision),
        *(CorpusRecord.revision.label("corpus_revision"), CorpusRecord.purge_revision),
        *(CorpusRecord.mask, CorpusRecord.mask_patterns, CorpusRecord.applied_masks),
    )
    .outerjoin(CorpusRecord)
    .where(JobRecord.id == bindparam("id"))
)


def submit(session: Session, corpus: CorpusRecord, order: Order) -> str:
    """The new job's id. Nothing is sent to a worker before the transaction commits."""
    lock_last(session, f"backlog:{g.workspace}")  # The limit is for all its corpora together.
    refuse_if_backlogged(session, order.queue)
    return backends().ledger.submit(session, order, corpus.id, g.workspace, g.request_id).id


def refuse_if_backlogged(session: Session, queue: str) -> None:
    limit = backends().settings.max_queued_jobs
    if session.execute(_BACKLOG, {"queue": queue, "workspace": g.workspace}).scalar_one() >= limit:
        raise TooManyRequests(
            "too_many_jobs",
            f"The workspace has {limit} unfinished {queue} jobs. Wait for some, cancel some, "
            "or raise TERMLOOM_MAX_QUEUED_JOBS.",
            retry_after=_BACKLOG_SECONDS[queue],
        )


def submit_once(session: Session, corpus: CorpusRecord, order: Order) -> str:
    return once(session, lambda: submit(session, corpus, order))


def own_job(session: Session, job_id: str) -> JobRecord:
    return _if_own(find_job(session, job_id), job_id)


def writing_job(job_id: str) -> AbstractContextManager[Session]:
    """A transaction that holds the job's corpus."""
    with reading() as session:
        corpus_id = own_job(session, job_id).corpus_id
    return backends().database.write(corpus_id or NO_CORPUS)


def _if_own(job: Any, job_id: str) -> Any:
    if job is None or job.workspace != g.workspace:
        raise NotFound(
            "job_not_found", f"There is no job {job_id}. Jobs go with their corpus, or once they are old."
        )
    return job


def await_job(job_id: str, seconds: float) -> Row:
    """Its `JOB_STATUS`, once it has ended or the time is up. No database connection is held meanwhile."""
    deadline = time.monotonic() + min(seconds, MAX_WAIT_SECONDS)
    with context().wakeups.watching(job_id) as ended:
        while True:
            with reading() as session:
                job = _if_own(session.connection().execute(JOB_STATUS, {"id": job_id}).first(), job_id)
            left = deadline - time.monotonic()
            if job.finished or left <= 0 or ended is None:
                return job
            ended.wait(min(left, _RECHECK_SECONDS))
            ended.clear()


def await_end(job_id: str, seconds: float) -> bool:
    """Until it hears of the job's end, or the time is up. False if too many requests are waiting."""
    with context().wakeups.watching(job_id) as ended:
        if ended:
            ended.wait(seconds)
        return ended is not None
