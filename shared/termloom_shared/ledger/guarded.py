"""The changes that every job goes through, as statements that check their own conditions.

No lock is held while a process computes or waits for the network, so the jobs of one corpus do not queue.
"""

from typing import Any

from sqlalchemy import ColumnElement, Update, bindparam, case, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from termloom_shared import locks
from termloom_shared.database import CLOCK, unlocked
from termloom_shared.plain import Json
from termloom_shared.records.jobs import SLOT_FIELDS, JobRecord, JobState


def _returning_job(change: Update) -> Any:
    returning = change.returning(*JobRecord.__table__.columns)
    return select(JobRecord).from_statement(returning).execution_options(populate_existing=True)


def _at_least_done(done: ColumnElement[Any]) -> ColumnElement[Any]:
    """A child with several stages starts each from nothing; its parent should not go backwards."""
    return case((done > JobRecord.done, done), else_=JobRecord.done)


_IS_JOB, _IS_RUNNING = JobRecord.id == bindparam("job"), JobRecord.state == JobState.RUNNING
_IS_ATTEMPT = _IS_JOB & _IS_RUNNING & (JobRecord.epoch == bindparam("attempt"))
_IS_PARENT = (JobRecord.id == bindparam("parent")) & (JobRecord.state == JobState.WAITING)
_IS_LAST_CHILD = JobRecord.children_left == 1
_IS_CLAIMABLE = _IS_JOB & (
    (JobRecord.state == JobState.QUEUED) & JobRecord.sent_to.is_not(None)
    # An earlier claim may have been committed although its answer was lost.
    | _IS_RUNNING & (JobRecord.worker_id == bindparam("worker")) & (JobRecord.pid == bindparam("process"))
)
_CLAIMABLE = select(JobRecord.epoch, JobRecord.sent_at).where(_IS_CLAIMABLE)
# Only the job as it was seen: a claim that the network delivers late must not take it for a process that
# has moved on.
_CLAIM = _returning_job(
    update(JobRecord)
    .where(_IS_CLAIMABLE, JobRecord.epoch == bindparam("attempt"))
    .where(JobRecord.sent_at.is_not_distinct_from(bindparam("seen_sent_at")))
    .values(
        state=JobState.RUNNING,
        epoch=JobRecord.epoch + 1,
        worker_id=bindparam("worker"),
        pid=bindparam("process"),
        lease_until=CLOCK + bindparam("lease"),
        started_at=func.coalesce(JobRecord.started_at, CLOCK),
        stage=case((JobRecord.started_at.is_(None), "starting"), else_=JobRecord.stage),
    )
)
_REPORT = _returning_job(
    update(JobRecord)
    .where(_IS_ATTEMPT)
    .values(
        stage=bindparam("new_stage"),
        stage_started_at=case(
            (JobRecord.stage == bindparam("new_stage"), JobRecord.stage_started_at), else_=CLOCK
        ),
        done=bindparam("new_done"),
        total=bindparam("new_total"),
    )
)
_Child = aliased(JobRecord)
_UNDER_WAY = select(func.coalesce(func.sum(_Child.weight * 1.0 * _Child.done / _Child.total), 0)).where(
    _Child.state.in_((JobState.RUNNING, JobState.WAITING)),
    _Child.parent_id.concat("") == bindparam("parent"),  # The index of states is the better one.
    _Child.total > 0,
    _Child.done <= _Child.total,
)
_ENDED_WEIGHT = JobRecord.total - JobRecord.weight_left
_ADD_UP_PROGRESS = (
    update(JobRecord)
    .where(unlocked(JobRecord.number, _IS_PARENT))
    .values(done=_at_least_done(_ENDED_WEIGHT + func.round(_UNDER_WAY.scalar_subquery())))
)
_COUNT_CHILD = (
    update(JobRecord)
    .where(_IS_PARENT)
    .values(
        children_left=JobRecord.children_left - 1,
        weight_left=JobRecord.weight_left - bindparam("share"),
        done=_at_least_done(_ENDED_WEIGHT + bindparam("share")),
        state=case((_IS_LAST_CHILD, JobState.QUEUED), else_=JobState.WAITING),
        queued_at=case((_IS_LAST_CHILD, CLOCK), else_=JobRecord.queued_at),
    )
)
_TOTAL = case((JobRecord.total > 0, JobRecord.total), else_=1)
_END_CHILD = (
    update(JobRecord)
    .where(_IS_ATTEMPT)
    .values(state=JobState.SUCCEEDED, result=bindparam("outcome"), stage="done", finished_at=CLOCK)
    .values(done=_TOTAL, total=_TOTAL, params={}, notes={}, model_id=None)
    .values(dict.fromkeys(SLOT_FIELDS))
    .returning((JobRecord.finished_at - JobRecord.started_at).label("seconds"))
)
_ENDED = _END_CHILD.where(locks.SHARING_SCOPE).cte("ended")
_END_AND_COUNT = select(_ENDED).add_cte(_COUNT_CHILD.where(exists(select(_ENDED))).cte("counted"))


def claim(session: Session, job_id: str, worker_id: str, pid: int, seconds: float) -> JobRecord | None:
    session.flush()
    values = {"job": job_id, "worker": worker_id, "process": pid, "lease": seconds}
    while seen := session.connection().execute(_CLAIMABLE, values).first():
        if job := session.scalar(_CLAIM, values | {"attempt": seen.epoch, "seen_sent_at": seen.sent_at}):
            return job
    return None


def report(session: Session, job: JobRecord, stage: str, done: int, total: int) -> bool:
    """False if the attempt no longer holds the job."""
    values = {"job": job.id, "attempt": job.epoch, "new_stage": stage, "new_done": done, "new_total": total}
    if session.scalar(_REPORT, values) is None:
        return False
    if job.parent_id and done:
        session.connection().execute(_ADD_UP_PROGRESS, {"parent": job.parent_id})
    return True


def succeed_child(session: Session, job: JobRecord, result: Json) -> float | None:
    """The last one queues its parent. Gives its seconds, or None if the attempt no longer holds the job."""
    session.flush()
    connection = session.connection()
    child = {"job": job.id, "attempt": job.epoch, "outcome": result}
    parent = {"parent": job.parent_id, "share": job.weight}
    if connection.dialect.name == "postgresql":
        scope = {"scope": locks.key_of(job.corpus_id or locks.NO_CORPUS)}
        return connection.scalar(_END_AND_COUNT, child | parent | scope)
    if (seconds := connection.scalar(_END_CHILD, child)) is not None:
        connection.execute(_COUNT_CHILD, parent)
    return seconds
