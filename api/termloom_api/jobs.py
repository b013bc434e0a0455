"""Submits jobs and waits for them."""

import time

from flask import g
from sqlalchemy.orm import Session

from termloom_api.context import backends, context, reading
from termloom_api.idempotency import once
from termloom_shared.errors import NotFound
from termloom_shared.ledger.ledger import Order, find_job
from termloom_shared.records.corpora import Corpus
from termloom_shared.records.jobs import Job
from termloom_shared.schemas.jobs import MAX_WAIT_SECONDS

# A wake-up is lost when Redis is, so look now and then anyway.
_RECHECK_SECONDS = 2


def submit(session: Session, corpus: Corpus, order: Order) -> str:
    """The new job's id. Nothing is sent to a worker before the transaction commits."""
    return backends().ledger.submit(session, order, corpus.id, g.workspace, g.request_id).id


def submit_once(session: Session, corpus: Corpus, order: Order) -> str:
    return once(session, lambda: submit(session, corpus, order))


def own_job(session: Session, job_id: str) -> Job:
    job = find_job(session, job_id)
    if job is None or job.workspace != g.workspace:
        raise NotFound(
            "job_not_found", f"There is no job {job_id}. Jobs go with their corpus, or once they are old."
        )
    return job


def await_job(job_id: str, seconds: float) -> Job:
    """The job, once it has ended or the time is up. No database connection is held meanwhile."""
    deadline = time.monotonic() + min(seconds, MAX_WAIT_SECONDS)
    with context().wakeups.watching(job_id) as ended:
        while True:
            with reading() as session:
                job = own_job(session, job_id)
            left = deadline - time.monotonic()
            if job.finished or left <= 0 or ended is None:
                return job
            ended.wait(min(left, _RECHECK_SECONDS))
            ended.clear()
