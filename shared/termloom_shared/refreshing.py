"""Starts the jobs that bring stale results up to date, and says which job a reader has to wait for.

The model, each relation and each thesaurus have a lane, and get a job of their own, so that one which fails
holds up no other. No refresh is queued while its lane is busy: the end of that work looks again. An open set
and the glossary have lanes too, but are refreshed only for a reader.
"""

from dataclasses import dataclass
from http import HTTPStatus

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from termloom_shared.database import Database, now
from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import BUILD_LANE, Ledger, Order, lane_of
from termloom_shared.ledger.params import RefreshParams
from termloom_shared.records.corpora import CorpusRecord, withdraw_models
from termloom_shared.records.glossaries import GlossaryRecord
from termloom_shared.records.jobs import AWAITING_REFRESH, UNFINISHED, JobRecord, JobState
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.sets import SetRecord
from termloom_shared.staleness import Inputs, StoredResult

# A refresh starts once the corpus has been quiet for a moment, or when somebody waits for it.
_QUIET_SECONDS, _LONGEST_DELAY_SECONDS = 2, 30
# A reader who comes so soon after a failure is told of it, and a later one has it tried again.
_RETRY_SECONDS = 30
_OF_CORPUS = JobRecord.corpus_id.concat("") == bindparam("corpus")  # The index of states is the better one.
_BUSY_LANES = select(JobRecord.lane).where(
    JobRecord.lane.in_(bindparam("lanes", expanding=True)), JobRecord.state.in_(UNFINISHED)
)
_DELAYED = select(JobRecord).where(
    JobRecord.state == JobState.QUEUED, _OF_CORPUS, JobRecord.not_before > bindparam("now")
)
_WITH_MENTIONS = select(SetRecord).where(
    SetRecord.corpus_id == bindparam("corpus"), SetRecord.mentions_id.is_not(None)
)
_RANKED_GLOSSARY = select(GlossaryRecord).where(
    GlossaryRecord.corpus_id == bindparam("corpus"), GlossaryRecord.artifact_id.is_not(None)
)


@dataclass(frozen=True)
class Freshness:
    """What a reader asks for. It waits for no change after its own start, so no stream of them starves it."""

    asked_at: float
    revision: int = 0  # The deletions up to this one have been purged.
    inputs: bool = False  # The result has caught up with what its inputs were at `asked_at`.


def start_refreshes(session: Session, ledger: Ledger, corpus_id: str, retry: bool = True) -> None:
    """For whatever is stale in a corpus. Unless `retry`, what failed last time is left."""
    corpus = session.get(CorpusRecord, corpus_id)
    if corpus is None or corpus.name is None:
        return
    inputs = Inputs(session, corpus_id)
    lanes = [lane_of(corpus_id, lane) for lane in (BUILD_LANE, *(one.lane for one in inputs.results))]
    busy = set(session.scalars(_BUSY_LANES, {"lanes": lanes}))
    _reschedule(session, ledger, corpus_id)
    _drop_with_model(session, ledger, inputs)
    model_is_coming = inputs.model is None and lane_of(corpus_id, BUILD_LANE) in busy
    for result in (None, *inputs.results):
        order = _order(result)
        if lane_of(corpus_id, order.lane) in busy or (result and result.needs_model and model_is_coming):
            continue
        if inputs.moved(result) if result else not is_fresh(inputs, None, Freshness(0, corpus.revision)):
            failed = _failed_refresh(session, corpus_id, order)
            if failed and _give_up(session, inputs, result, failed):
                ledger.request_cleanup(session, corpus_id)
                failed = failed if result else None  # The purge has yet to be done.
            if retry or not failed:
                ledger.submit(session, order, corpus_id, corpus.workspace, delay=_QUIET_SECONDS)


def start_all_refreshes(database: Database, ledger: Ledger) -> None:
    """One transaction a corpus, so that no other writer waits for them all."""
    with database.read() as session:
        corpus_ids = session.scalars(select(CorpusRecord.id)).all()
    for corpus_id in corpus_ids:
        with database.write(corpus_id) as session:
            start_refreshes(session, ledger, corpus_id)


def is_fresh(inputs: Inputs, result: StoredResult | None, wanted: Freshness) -> bool:
    """Without a `result`, it is about the corpus's model."""
    deleted_at = min(inputs.corpus.purge_revision, wanted.revision)
    if inputs.corpus.purged_revision < deleted_at:
        return False
    if result is None:
        return not (inputs.model and inputs.model.is_outdated)
    if not inputs.moved(result):
        return True
    if not result.is_readable or result.predates(deleted_at):
        return False
    return not wanted.inputs or (result.made_from or {}).get("at", 0) >= wanted.asked_at


def awaited_job(
    session: Session, ledger: Ledger, corpus_id: str, result: StoredResult | None, wanted: Freshness
) -> str | None:
    """The id of a job to wait for before asking again, or None if there is no need. It is started at once."""
    inputs = Inputs(session, corpus_id)
    if is_fresh(inputs, result, wanted):
        return None
    model_is_coming = inputs.model is None and _first_in_lane(session, corpus_id, BUILD_LANE)
    unpurged = inputs.corpus.purged_revision < min(inputs.corpus.purge_revision, wanted.revision)
    order = _order(None if unpurged or (result and result.needs_model and model_is_coming) else result)
    if job := _first_in_lane(session, corpus_id, order.lane):
        if job.kind == RefreshParams.kind and job.started_at is None and job.not_before > now(session):
            job.not_before = now(session)
            ledger.dispatch(session)
        return job.root_id
    failed = _failed_refresh(session, corpus_id, order)
    if failed and (failed.finished_at or 0) > wanted.asked_at - _RETRY_SECONDS:
        raise Conflict(
            "refresh_failed",
            f"It is stale, and making it again failed: {(failed.error or {})['detail']} "
            "What people put there is kept. Mend the cause, then run a build or regenerate it.",
            job=failed.id,
        )
    return ledger.submit(session, order, corpus_id, inputs.corpus.workspace).id


def _order(result: StoredResult | None) -> Order:
    if result is None:
        return Order(RefreshParams(), lane=BUILD_LANE)
    if isinstance(result, RelationRecord):
        return Order(RefreshParams(relation=result.id), lane=result.lane)
    if isinstance(result, SetRecord):
        return Order(RefreshParams(open_set=result.id), lane=result.lane)
    if isinstance(result, GlossaryRecord):
        return Order(RefreshParams(glossary=result.id), lane=result.lane)
    return Order(RefreshParams(thesaurus=result.id), lane=result.lane)


def _drop_with_model(session: Session, ledger: Ledger, inputs: Inputs) -> None:
    """What is made for a reader is always of the current model, so it keeps no deleted text alive."""
    corpus = {"corpus": inputs.corpus.id}
    for record in [*session.scalars(_WITH_MENTIONS, corpus), *session.scalars(_RANKED_GLOSSARY, corpus)]:
        is_closed = isinstance(record, SetRecord) and not record.open
        if is_closed or "model" in inputs.moved(record) or record.is_outdated:
            record.withdraw(None, None, None)
            ledger.request_cleanup(session, record.corpus_id)


def _give_up(session: Session, inputs: Inputs, result: StoredResult | None, failed: JobRecord) -> bool:
    """Withdraws what would keep deleted text on the disk: a model only if trying again is of no use."""
    problem = {name: (failed.error or {})[name] for name in ("status", "code", "detail")}
    if result and result.predates(inputs.corpus.purged_revision):
        result.withdraw(None, None, problem)
        return True
    holds_deleted_text = not result and inputs.model and inputs.model.revision < inputs.corpus.purge_revision
    if holds_deleted_text and problem["status"] < HTTPStatus.INTERNAL_SERVER_ERROR:
        withdraw_models(session, inputs.corpus.id)
        return True
    return False


def _reschedule(session: Session, ledger: Ledger, corpus_id: str) -> None:
    """Puts off the refreshes that nobody waits for, and lets the jobs that wait look again."""
    delayed = session.scalars(_DELAYED, {"corpus": corpus_id, "now": now(session)}).all()
    for job in delayed:
        if job.kind == RefreshParams.kind and job.started_at is None:
            job.not_before = min(now(session) + _QUIET_SECONDS, job.created_at + _LONGEST_DELAY_SECONDS)
        elif job.stage == AWAITING_REFRESH:
            job.not_before = now(session)
    if any(job.stage == AWAITING_REFRESH for job in delayed):
        ledger.dispatch(session)


def _first_in_lane(session: Session, corpus_id: str, lane: str | None) -> JobRecord | None:
    jobs = select(JobRecord).where(
        JobRecord.lane == lane_of(corpus_id, lane), JobRecord.state.in_(UNFINISHED)
    )
    return session.scalar(jobs.order_by(JobRecord.number).limit(1))


def _failed_refresh(session: Session, corpus_id: str, order: Order) -> JobRecord | None:
    """The lane's last job, if that is a refresh which failed."""
    jobs = select(JobRecord).where(JobRecord.lane == lane_of(corpus_id, order.lane))
    last = session.scalar(jobs.order_by(JobRecord.finished_at.desc()).limit(1))
    return last if last and (last.kind, last.state) == (RefreshParams.kind, JobState.FAILED) else None
