"""Every change of a job's state. Each method runs inside a write transaction that holds the job's corpus.

`claim`, `report` and a child's `succeed` need only `Database.guarded`. So whoever relies on a job staying
unclaimed has to lock its row.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from sqlalchemy import bindparam, exists, select
from sqlalchemy.orm import Session, aliased

from termloom_shared import webhooks
from termloom_shared.broker import Broker
from termloom_shared.database import Database, after_commit, now
from termloom_shared.errors import DomainError
from termloom_shared.ledger import guarded
from termloom_shared.ledger.dispatch import assign_slots, gather, line_of
from termloom_shared.ledger.params import QUOTES, CleanupParams, JobParams, Quotes, RefreshParams
from termloom_shared.locks import DISPATCH
from termloom_shared.outages import Outage
from termloom_shared.plain import Json
from termloom_shared.records.base import new_id
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, inputs_moved
from termloom_shared.records.jobs import AWAITING_REFRESH, BATCH, SLOT_FIELDS, UNFINISHED, JobRecord, JobState
from termloom_shared.settings import Settings

# Lanes. A build passes through the first as well, which puts it after the uploads before it.
DOCUMENTS_LANE, BUILD_LANE = "documents", "build"

_LONGEST_PAUSE_SECONDS, _DEFERRED_SECONDS = 10, 3
_DISPATCH_SECONDS = 1
_BY_ID = select(JobRecord).where(JobRecord.id == bindparam("id"))
_Later = aliased(CorpusModel)
_IS_SUPERSEDED = select(
    exists().where(
        CorpusModel.id == bindparam("id"),
        _Later.corpus_id == CorpusModel.corpus_id,
        (_Later.number > CorpusModel.number) | CorpusModel.withdrawn,
    )
)


class LeaseLost(BaseException):
    """The job was cancelled or given to another worker. Not an Exception, so that no handler swallows it."""


@dataclass(frozen=True)
class Order:
    """A job to be run."""

    params: JobParams
    queue: str = BATCH
    lane: str | None = None  # Within the corpus.
    language: str | None = None  # Set it if the job needs the analyzer.
    model_id: str | None = None
    weight: int = 1


def find_job(session: Session, job_id: str) -> JobRecord | None:
    return session.scalar(_BY_ID, {"id": job_id})


class Ledger:
    def __init__(self, database: Database, broker: Broker, settings: Settings) -> None:
        self._database = database
        self._broker, self._settings, self._counters = broker, settings, broker.counters

    def submit(
        self,
        session: Session,
        order: Order,
        corpus_id: str | None,
        workspace: str | None = None,
        request_id: str | None = None,
        delay: float = 0,
    ) -> JobRecord:
        """For `delay` seconds the job lets the later ones of its lane pass."""
        revision = None
        if corpus_id and workspace and order.params.quotes != Quotes.NOTHING:
            revision = session.get_one(CorpusRecord, corpus_id).revision
        job = _new_job(session, order, corpus_id)
        job.workspace, job.request_id, job.revision = workspace, request_id, revision
        job.not_before += delay
        if not delay:
            self.dispatch(session)
        return job

    def request_cleanup(self, session: Session, corpus_id: str | None) -> None:
        """Frees what a corpus no longer needs or, given none, what no corpus needs."""
        queued = select(JobRecord.number).filter_by(lane=lane_of(corpus_id, "cleanup"), state=JobState.QUEUED)
        # Locked, or it could start before this transaction's changes are there to see.
        if session.scalar(queued.limit(1).with_for_update(read=True)):
            self.dispatch(session)
        else:
            self.submit(session, Order(CleanupParams(), lane="cleanup"), corpus_id)

    def dispatch(self, session: Session, at_once: bool = True) -> None:
        """Has the free slots filled at the end of this transaction."""
        session.info["dispatch"] = at_once or session.info.get("dispatch", False)

    def before_commit(self, session: Session) -> None:
        """PostgreSQL dispatches afterwards, in a transaction that holds no corpus."""
        if (at_once := session.info.pop("dispatch", None)) is None:
            return
        if self._database.is_sqlite:
            self._send(session)
        else:
            after_commit(session, partial(self._send_committed, at_once))

    def claim(self, session: Session, job_id: str, worker_id: str, pid: int) -> JobRecord | None:
        """None if the message is stale or a duplicate."""
        job = guarded.claim(session, job_id, worker_id, pid, self._settings.lease_seconds)
        if job and job.epoch == 1 and job.started_at:
            self._time(session, "job_wait_seconds", job.started_at - job.created_at, queue=job.queue)
        return job

    def guard(self, session: Session, job_id: str, epoch: int) -> JobRecord:
        job = find_job(session, job_id)
        if job is None or job.epoch != epoch or job.state != JobState.RUNNING:
            raise LeaseLost
        return job

    def report(self, session: Session, job: JobRecord, stage: str, done: int, total: int) -> None:
        if not guarded.report(session, job, stage, done, total):
            raise LeaseLost

    def suspend(self, session: Session, job: JobRecord, step: str, stage: str, orders: list[Order]) -> None:
        """Frees the job's slot until the children made from `orders` have succeeded."""
        for order in orders:
            child = _new_job(session, order, job.corpus_id)
            child.root_id = job.root_id
            child.parent_id = job.id
            child.step = step
            child.request_id = job.request_id
        self.report(session, job, stage, 0, sum(order.weight for order in orders))
        job.state, job.crashes, job.outages = JobState.WAITING, 0, 0  # It has got further.
        job.children_left, job.weight_left, job.line = len(orders), job.total, line_of(job)
        _vacate(job)
        self.dispatch(session)

    def succeed(self, session: Session, job: JobRecord, result: Json) -> None:
        if job.parent_id is None:
            job.result, job.stage, job.total = result, "done", job.total or 1
            job.done = job.total
            _vacate(job)
            self._end(session, job, JobState.SUCCEEDED)
        elif (seconds := guarded.succeed_child(session, job, result)) is not None:
            self._time(session, "job_seconds", seconds, kind=job.kind, state=JobState.SUCCEEDED)
        else:
            raise LeaseLost
        self.dispatch(session, at_once=job.queue != BATCH)

    def fail(self, session: Session, job: JobRecord, error: DomainError) -> None:
        """Fails the job that the user sees, too, and stops its other children."""
        _vacate(job)
        for member in self._unfinished_family(session, job):
            failed = member.id in (job.id, job.root_id)
            member.error = error.as_problem() if member.id == job.root_id else None
            self._end(session, member, JobState.FAILED if failed else JobState.CANCELLED)
        self.dispatch(session)

    def cancel(self, session: Session, job: JobRecord) -> None:
        for member in self._unfinished_family(session, job):
            self._end(session, member, JobState.CANCELLED)
        self.dispatch(session)

    def put_back(self, session: Session, job: JobRecord) -> None:
        """Requeues a job without counting an attempt."""
        job.state, job.queued_at, job.line = JobState.QUEUED, now(session), line_of(job)
        _vacate(job)
        self.dispatch(session)

    def postpone(self, session: Session, job: JobRecord) -> None:
        """Requeues a job that cannot go on for now, a little later each time."""
        job.outages += 1
        after_commit(session, partial(self._counters.count, "job_retries", cause="outage"))
        job.not_before = now(session) + min(job.outages, _LONGEST_PAUSE_SECONDS)
        self.put_back(session, job)

    def defer(self, session: Session, job: JobRecord) -> None:
        """Requeues a job that waits for a refresh. A change in its corpus wakes it early."""
        self.report(session, job, AWAITING_REFRESH, 0, 0)
        job.not_before = now(session) + _DEFERRED_SECONDS
        self.put_back(session, job)

    def let_go(self, session: Session, job_id: str, worker_id: str, pid: int) -> None:
        """Says that a process has left a job that was ended from outside, and need not be stopped."""
        job = find_job(session, job_id)
        if job and job.finished and (job.worker_id, job.pid) == (worker_id, pid):
            _vacate(job)

    def count_crash(self, session: Session, job: JobRecord) -> None:
        job.crashes += 1
        after_commit(session, partial(self._counters.count, "job_retries", cause="crash"))
        if job.crashes < self._settings.max_attempts:
            self.put_back(session, job)
            return
        subject = f" of shard {job.params['shard']}" if "shard" in job.params else ""
        detail = (
            f"The {job.kind} step{subject} lost its worker {job.crashes} times. The usual cause is too "
            "little memory: see the worker's log, give it more memory or fewer slots, and submit again."
        )
        self.fail(session, job, DomainError("worker_lost", detail))

    def _unfinished_family(self, session: Session, job: JobRecord) -> list[JobRecord]:
        return list(
            session.scalars(
                select(JobRecord).where(JobRecord.root_id == job.root_id, JobRecord.state.in_(UNFINISHED))
            )
        )

    def _end(self, session: Session, job: JobRecord, state: JobState) -> None:
        # A job ended from outside keeps its pid, so that its worker can stop that process.
        pinned = job.model_id
        job.state, job.finished_at, job.model_id = state, now(session), None
        if job.started_at:
            self._time(session, "job_seconds", now(session) - job.started_at, kind=job.kind, state=state)
        job.params, job.notes = {}, {}  # They may quote documents, or name a person who is being erased.
        if job.id == job.root_id and job.corpus_id:
            self._leave_corpus(session, job, job.corpus_id, pinned)
        if job.workspace:
            after_commit(session, partial(self._broker.announce_end, job.id))
            webhooks.announce(session, job)
            did_bulk_work = job.queue == BATCH
            if job.corpus_id and (
                did_bulk_work or (pinned and session.scalar(_IS_SUPERSEDED, {"id": pinned}))
            ):
                self.request_cleanup(session, job.corpus_id)

    def _leave_corpus(self, session: Session, job: JobRecord, corpus_id: str, pinned: str | None) -> None:
        if pinned and job.revision is not None and QUOTES[job.kind] == Quotes.CORPUS:
            job.revision = session.get_one(CorpusModel, pinned).revision
        job.purged_revision = job.revision
        if (job.lane or job.queue == BATCH) and job.kind != CleanupParams.kind:
            # Two refreshes that always fail must not go on starting each other.
            inputs_moved(session, corpus_id, retry=job.kind != RefreshParams.kind)

    def _time(self, session: Session, name: str, seconds: float, **labels: str) -> None:
        after_commit(session, partial(self._counters.time, name, seconds, **labels))

    def _send(self, session: Session) -> None:
        for job_id, address in assign_slots(session):
            after_commit(session, partial(self._broker.send, job_id, address))

    def _send_committed(self, at_once: bool) -> None:
        with suppress(Outage):  # Every heartbeat dispatches too.
            if not at_once:
                with self._database.guarded() as session:
                    if not gather(session):
                        return
            with self._database.write(DISPATCH, patience=_DISPATCH_SECONDS) as session:
                self._send(session)


def lane_of(corpus_id: str | None, name: str | None) -> str | None:
    return f"{corpus_id or ''}:{name}" if name else None


def _new_job(session: Session, order: Order, corpus_id: str | None) -> JobRecord:
    job_id = new_id()
    job = JobRecord(
        **{**vars(order), "params": order.params.as_json(), "lane": lane_of(corpus_id, order.lane)},
        kind=order.params.kind,
        id=job_id,
        root_id=job_id,
        corpus_id=corpus_id,
        state=JobState.QUEUED,
        created_at=now(session),
        queued_at=now(session),
        not_before=now(session),
    )
    job.line = line_of(job)
    session.add(job)
    return job


def _vacate(job: JobRecord) -> None:
    for field in SLOT_FIELDS:
        setattr(job, field, None)
