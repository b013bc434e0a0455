"""Renews leases, and recovers the jobs whose worker was lost. Every worker does; twice is harmless."""

from sqlalchemy import delete, exists, insert, select, update
from sqlalchemy.orm import Session

from termloom_shared.database import CLOCK, unlocked
from termloom_shared.ledger.ledger import Ledger
from termloom_shared.records.jobs import JobRecord, JobState, Worker

# A renewal passes over a row that a transaction has locked, so the worker has to be silent as well.
_LAPSED = (
    JobRecord.state == JobState.RUNNING,
    JobRecord.lease_until < CLOCK,
    ~exists().where(Worker.id == JobRecord.worker_id, Worker.alive_until >= CLOCK),
)


def announce_worker(session: Session, worker: Worker, seconds: float) -> None:
    connection, until = session.connection(), {"alive_until": CLOCK + seconds}
    if not connection.execute(update(Worker).filter_by(id=worker.id).values(until)).rowcount:
        fields = {column.name: getattr(worker, column.name) for column in Worker.__table__.columns}
        connection.execute(insert(Worker).values(fields | until))


def renew_leases(session: Session, worker_id: str, seconds: float) -> None:
    held = unlocked(JobRecord.number, JobRecord.worker_id == worker_id, JobRecord.state == JobState.RUNNING)
    session.connection().execute(update(JobRecord).where(held).values(lease_until=CLOCK + seconds))


def drop_lapsed_workers(session: Session) -> None:
    session.connection().execute(delete(Worker).where(unlocked(Worker.id, Worker.alive_until < CLOCK)))


def corpora_with_lapsed_leases(session: Session) -> set[str | None]:
    return set(session.scalars(select(JobRecord.corpus_id).where(*_LAPSED)))


def reap_lapsed(session: Session, ledger: Ledger, corpus_id: str | None) -> None:
    for job in session.scalars(select(JobRecord).where(*_LAPSED, JobRecord.corpus_id == corpus_id)).all():
        if job.state == JobState.RUNNING:  # One that fails takes its siblings with it.
            ledger.count_crash(session, job)


def recover_after_restart(session: Session, ledger: Ledger) -> None:
    """For a caller who knows that no worker is running, so that nothing need wait for a lease."""
    session.execute(delete(Worker))
    for job in session.scalars(
        select(JobRecord).where(JobRecord.state.in_((JobState.QUEUED, JobState.RUNNING)))
    ):
        ledger.put_back(session, job)
