"""Chooses which queued jobs get the free slots."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import bindparam, exists, func, or_, select
from sqlalchemy.orm import Session, aliased

from termloom_shared.database import now
from termloom_shared.records.jobs import AWAITING_REFRESH, UNFINISHED, JobRecord, JobState, Worker

_Other = aliased(JobRecord)
_WORKERS = select(Worker).where(Worker.queue == bindparam("queue"), Worker.alive_until > bindparam("now"))
_HOLDING_SLOTS = select(JobRecord.sent_to, JobRecord.corpus_id).where(
    JobRecord.state.in_((JobState.QUEUED, JobState.RUNNING)),
    JobRecord.queue == bindparam("queue"),
    JobRecord.sent_to.is_not(None),
)
# The oldest job that may start, for each corpus and language. Those that wait for a refresh have a line of
# their own, or enough of them would keep its later steps from ever getting a slot.
_NEXT_IN_LINE = select(JobRecord).where(
    JobRecord.number.in_(
        select(func.min(JobRecord.number))
        .where(
            JobRecord.state == JobState.QUEUED,
            JobRecord.queue == bindparam("queue"),
            JobRecord.sent_to.is_(None),
            JobRecord.not_before <= bindparam("now"),
            or_(
                JobRecord.lane.is_(None),
                JobRecord.started_at.is_not(None),
                ~exists().where(
                    _Other.lane == JobRecord.lane,
                    _Other.state.in_(UNFINISHED),
                    or_(
                        _Other.started_at.is_not(None),
                        _Other.sent_to.is_not(None),
                        (_Other.number < JobRecord.number) & (_Other.not_before <= bindparam("now")),
                    ),
                ),
            ),
        )
        .group_by(JobRecord.corpus_id, JobRecord.language, JobRecord.stage == AWAITING_REFRESH)
        .correlate(None)
    )
)


@dataclass
class _Pool:
    """The workers of one address."""

    address: str
    shared_address: str
    languages: list[str]
    free: int = 0
    spare: int = 0

    def takes(self, job: JobRecord, corpus_is_idle: bool) -> bool:
        speaks_it = not self.languages or not job.language or job.language in self.languages
        return speaks_it and self.free + (self.spare if corpus_is_idle else 0) > 0


def assign_slots(session: Session, queue: str) -> Iterator[tuple[str, str]]:
    """Marks jobs as sent while slots are free, and gives (job id, address) for each.

    The corpus with the fewest jobs under way goes first, then the job that has been ready longest.
    """
    parameters = {"queue": queue, "now": now(session)}
    ready = session.scalars(_NEXT_IN_LINE, parameters).all()
    if not ready:
        return
    pools: dict[str, _Pool] = {}
    for worker in session.scalars(_WORKERS, parameters):
        languages = worker.languages.split(",") if worker.languages else []
        pool = pools.setdefault(worker.address, _Pool(worker.address, worker.shared_address, languages))
        pool.free += worker.slots
        pool.spare += worker.spare_slots
    under_way: Counter[str | None] = Counter()
    for address, corpus_id in session.execute(_HOLDING_SLOTS, parameters):
        under_way[corpus_id] += 1
        if address in pools:
            pools[address].free -= 1

    while choices := [
        (job, pool)
        for job in ready
        for pool in pools.values()
        if pool.takes(job, not under_way[job.corpus_id])
    ]:
        job, pool = min(
            choices, key=lambda pair: (under_way[pair[0].corpus_id], pair[0].not_before, -pair[1].free)
        )
        # A worker that left a message unclaimed may be dead or cut off, so any may take the next.
        address = pool.address if job.sent_at is None else pool.shared_address
        job.sent_to, job.sent_at = pool.address, now(session)
        pool.free -= 1
        under_way[job.corpus_id] += 1
        yield job.id, address
        if not any(pool.free + pool.spare > 0 for pool in pools.values()):
            return
        ready = session.scalars(_NEXT_IN_LINE, parameters).all()
