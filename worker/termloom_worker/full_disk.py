"""On a full disk, the jobs that free room get the reserve, and the others wait."""

from sqlalchemy import select

from termloom_shared.backends import Backends
from termloom_shared.ledger.ledger import find_job
from termloom_shared.ledger.params import CleanupParams, DeletionParams, RefreshParams
from termloom_shared.outages import Outage
from termloom_shared.records.jobs import UNFINISHED, JobRecord

_DELETING = (CleanupParams.kind, DeletionParams.kind)
# It frees the files of deleted documents, but writes those of the others first.
_REWRITING = RefreshParams.kind


def tend_reserve(backends: Backends) -> None:
    """Before each heartbeat, since no job is dispatched without one."""
    if (reserve := backends.reserve) is None:
        return
    if not reserve.lacking_bytes():
        reserve.refill()
        return
    waiting = select(JobRecord.kind, JobRecord.outages).where(JobRecord.state.in_(UNFINISHED))
    with backends.database.read() as session:
        jobs = session.execute(waiting.where(JobRecord.kind.in_((*_DELETING, _REWRITING)))).all()
    if any(job.kind == _REWRITING or job.outages for job in jobs):
        reserve.draw_most()
    if any(job.kind in _DELETING for job in jobs):
        reserve.draw()


def admit(backends: Backends, job: JobRecord) -> None:
    """Raises an outage for a job that would use up the room of deletions."""
    if not backends.is_disk_full():
        return
    with backends.database.read() as session:
        kind = (find_job(session, job.root_id) or job).kind
    if kind not in (*_DELETING, _REWRITING):
        raise Outage("The disk is full")
    if job.outages:  # The cache holds only copies.
        backends.cache.sweep(gone=(), capacity=0)
