"""Chooses which queued jobs get the free slots.

Jobs wait in lines, and only the front of each is read, so the cost does not grow with their length. Nothing
here waits for a row, since the transaction of its corpus may be long.
"""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    bindparam,
    exists,
    func,
    or_,
    select,
    text,
    update,
)
from sqlalchemy.orm import Session, aliased

from termloom_shared import locks
from termloom_shared.database import now, unlocked
from termloom_shared.records.jobs import (
    AWAITING_REFRESH,
    HOLDS_SLOT,
    IS_IN_LINE,
    UNFINISHED,
    JobRecord,
    JobState,
    Worker,
)

_RESEND_SECONDS = 8
# Statistics lag behind a burst of jobs. Sending can be repeated, so it need not wait for the disk.
_TUNING = text("""
    SELECT set_config(name, 'off', true)
    FROM unnest(ARRAY['enable_seqscan', 'enable_bitmapscan', 'jit', 'synchronous_commit']) AS name
""")
# Half a millisecond for each busy slot, so a small cluster hardly waits; then until no dispatch is under way.
_GATHER = text(f"""
    WITH busy AS (SELECT count(*) AS slots FROM jobs WHERE {HOLDS_SLOT.text}),
         pause AS MATERIALIZED (SELECT pg_sleep(least(0.05, 0.0005 * (SELECT slots FROM busy)))
                                WHERE pg_try_advisory_xact_lock(8643))
    SELECT {locks.SHARING_SCOPE.text} FROM pause
""").bindparams(scope=locks.key_of(locks.DISPATCH))
_Other = aliased(JobRecord)
_WORKERS = select(Worker).where(Worker.alive_until > bindparam("now"))
_HOLDING_SLOTS = (
    select(JobRecord.sent_to, JobRecord.queue, JobRecord.corpus_id, func.count())
    .where(HOLDS_SLOT)
    .group_by(JobRecord.sent_to, JobRecord.queue, JobRecord.corpus_id)
)
_MAY_START = (JobRecord.not_before <= bindparam("now")) & or_(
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
)
_JOBS = select(
    *(JobRecord.number, JobRecord.line, JobRecord.queue, JobRecord.corpus_id),
    *(JobRecord.language, JobRecord.not_before, JobRecord.sent_at, JobRecord.lane, JobRecord.started_at),
)


def _in_line(columns: Select, line: ColumnElement[Any]) -> Select:
    return columns.where(IS_IN_LINE, JobRecord.line == line, _MAY_START).order_by(JobRecord.number)


def _fronts() -> Select:
    """The oldest job that may start, of each line. It hops from one line to the next in the index."""
    first = select(func.min(JobRecord.line).label("line")).where(IS_IN_LINE)
    lines = first.cte("lines", recursive=True)
    following = first.where(JobRecord.line > lines.c.line).correlate(lines).scalar_subquery()
    lines = lines.union_all(select(following).where(lines.c.line.is_not(None)))
    front = _in_line(select(JobRecord.number), lines.c.line).limit(1).correlate(lines).scalar_subquery()
    return _JOBS.where(JobRecord.number.in_(select(front).select_from(lines)))


_FRONTS = _fronts()
_BEHIND = (
    _in_line(_JOBS, bindparam("line")).where(JobRecord.number > bindparam("after")).limit(bindparam("most"))
)
_STILL_IN_LINE = (
    select(JobRecord.number, JobRecord.id)
    .where(
        JobRecord.number.in_(bindparam("numbers", expanding=True)),
        JobRecord.state.concat("") == JobState.QUEUED,
    )
    .with_for_update(skip_locked=True)
)
_SEND = update(JobRecord).where(JobRecord.number == bindparam("job"))


@dataclass
class _Pool:
    """The workers of one address."""

    queue: str
    address: str
    shared_address: str
    languages: list[str]
    free: int = 0
    spare: int = 0

    def takes(self, job: Row, corpus_is_idle: bool) -> bool:
        speaks_it = not self.languages or not job.language or job.language in self.languages
        has_room = self.free + (self.spare if corpus_is_idle else 0) > 0
        return job.queue == self.queue and speaks_it and has_room


def line_of(job: JobRecord) -> str:
    """Jobs that wait for a refresh have their own, or enough of them would keep its steps from a slot."""
    awaiting = "refresh" if job.stage == AWAITING_REFRESH else ""
    return f"{job.queue}:{job.corpus_id or ''}:{job.language or ''}:{awaiting}"


def resend_unclaimed(session: Session) -> None:
    late = JobRecord.sent_at < now(session) - _RESEND_SECONDS
    unclaimed = unlocked(JobRecord.number, HOLDS_SLOT, JobRecord.state == JobState.QUEUED, late)
    session.connection().execute(update(JobRecord).where(unclaimed).values(sent_to=None))


def gather(session: Session) -> bool:
    """Pauses, so that one dispatch serves many jobs' ends. False if another process is about to dispatch."""
    return bool(session.connection().scalar(_GATHER))


def assign_slots(session: Session) -> list[tuple[str, str]]:
    """Marks jobs as sent while slots are free, and gives (job id, address) for each."""
    session.flush()
    connection = session.connection()
    messages: list[tuple[str, str]] = []
    if connection.dialect.name == "postgresql":
        connection.execute(_TUNING)
    passed: set[str] = set()  # Lines with a locked job. Its transaction dispatches when it has ended.
    while True:
        fronts = [job for job in connection.execute(_FRONTS, {"now": now(session)}) if job.line not in passed]
        if not (chosen := _choose(session, fronts) if fronts else []):
            return messages
        numbers = {"numbers": [job.number for job, _ in chosen]}
        ids = {row.number: row.id for row in connection.execute(_STILL_IN_LINE, numbers)}
        if sent := [(job, pool) for job, pool in chosen if job.number in ids]:
            marks = [
                {"job": job.number, "sent_to": pool.address, "sent_at": now(session)} for job, pool in sent
            ]
            connection.execute(_SEND, marks)
        for job, pool in sent:
            # A worker that left a message unclaimed may be dead or cut off, so any may take the next.
            messages.append((ids[job.number], pool.address if job.sent_at is None else pool.shared_address))
        if len(sent) == len(chosen):
            return messages
        locked = [job for job, _ in chosen if job.number not in ids]
        passed.update(job.line for job in locked)
        locks.evict_silent(connection, [job.corpus_id or locks.NO_CORPUS for job in locked])


def _choose(session: Session, fronts: list[Row]) -> list[tuple[Row, _Pool]]:
    """The corpus with the fewest jobs under way goes first, then the job that has been ready longest."""
    connection = session.connection()
    pools, under_way = _capacity(session, connection)
    lines = {job.line: deque([job]) for job in fronts}
    unread, lanes = set(lines), {job.lane for job in fronts}
    chosen = []
    while choices := [
        (line[0], pool)
        for line in lines.values()
        if line
        for pool in pools.values()
        if pool.takes(line[0], not under_way[line[0].queue, line[0].corpus_id])
    ]:
        job, pool = min(
            choices,
            key=lambda pair: (under_way[pair[0].queue, pair[0].corpus_id], pair[0].not_before, -pair[1].free),
        )
        chosen.append((lines[job.line].popleft(), pool))
        pool.free -= 1
        under_way[job.queue, job.corpus_id] += 1
        free = sum(max(0, one.free) for one in pools.values() if one.queue == job.queue)
        if free and job.line in unread:
            unread.remove(job.line)
            behind = {"line": job.line, "after": job.number, "most": free, "now": now(session)}
            for later in connection.execute(_BEHIND, behind):
                # A commit since the first read may have put another job first in its lane.
                if later.lane is None or later.started_at or later.lane not in lanes:
                    lines[job.line].append(later)
                    lanes.add(later.lane)
    return chosen


def _capacity(session: Session, connection: Connection) -> tuple[dict[str, _Pool], Counter[tuple[str, Any]]]:
    """The pools by address, and how many jobs are under way for each queue and corpus."""
    pools: dict[str, _Pool] = {}
    for worker in session.scalars(_WORKERS, {"now": now(session)}):
        languages = worker.languages.split(",") if worker.languages else []
        pool = _Pool(worker.queue, worker.address, worker.shared_address, languages)
        pool = pools.setdefault(worker.address, pool)
        pool.free += worker.slots
        pool.spare += worker.spare_slots
    under_way: Counter[tuple[str, Any]] = Counter()
    for address, queue, corpus_id, count in connection.execute(_HOLDING_SLOTS):
        under_way[queue, corpus_id] += count
        if address in pools:
            pools[address].free -= count
    return pools, under_way
