"""Recovers the jobs whose worker or message was lost. Every worker runs it; doing so twice is harmless."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from termloom_shared.database import now
from termloom_shared.ledger.ledger import Ledger
from termloom_shared.records.jobs import JobRecord, JobState, Worker

_RESEND_SECONDS = 8


def resend_unclaimed(session: Session) -> None:
    sent = (JobRecord.state == JobState.QUEUED, JobRecord.sent_to.is_not(None))
    session.execute(
        update(JobRecord)
        .where(*sent, JobRecord.sent_at < now(session) - _RESEND_SECONDS)
        .values(sent_to=None)
    )


def reap_lapsed(session: Session, ledger: Ledger) -> None:
    lapsed = select(JobRecord).where(
        JobRecord.state == JobState.RUNNING, JobRecord.lease_until < now(session)
    )
    for job in session.scalars(lapsed).all():
        if job.state == JobState.RUNNING:  # One that fails takes its siblings with it.
            ledger.count_crash(session, job)
    session.execute(delete(Worker).where(Worker.alive_until < now(session)))


def recover_after_restart(session: Session, ledger: Ledger) -> None:
    """For a caller who knows that no worker is running, so that nothing need wait for a lease."""
    session.execute(delete(Worker))
    for job in session.scalars(
        select(JobRecord).where(JobRecord.state.in_((JobState.QUEUED, JobState.RUNNING)))
    ):
        ledger.put_back(session, job)
