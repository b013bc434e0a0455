"""Starts the jobs that make an earlier release's models, relations and thesauri again.

Each result records the `RESULTS_VERSION` that made it, and one of another version is never read. Each gets a
job of its own, so that one which fails holds up no other.
"""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import Ledger, Order, lane_of
from termloom_shared.ledger.params import RestorationParams, UpgradeParams
from termloom_shared.plain import RESULTS_VERSION
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, current_model
from termloom_shared.records.jobs import UNFINISHED, JobRecord, JobState
from termloom_shared.records.relations import RelationRecord, relation_lane
from termloom_shared.records.thesauri import ThesaurusRecord, thesaurus_lane

StoredResult = CorpusModel | RelationRecord | ThesaurusRecord


def upgrade_order(result: StoredResult) -> Order:
    if isinstance(result, RelationRecord):
        return Order(UpgradeParams(relation=result.id), lane=relation_lane(result.name))
    if isinstance(result, ThesaurusRecord):
        return Order(UpgradeParams(thesaurus=result.id), lane=thesaurus_lane(result.name))
    return Order(UpgradeParams(), lane="upgrade", model_id=result.id)


def start_upgrades(session: Session, ledger: Ledger, corpus_id: str | None = None) -> None:
    """For all that is outdated in one corpus, or in every one. What failed before is tried again."""
    corpora = select(CorpusRecord.id).where(CorpusRecord.name.is_not(None))
    if corpus_id:
        corpora = corpora.where(CorpusRecord.id == corpus_id)
    for kind in (CorpusModel, RelationRecord, ThesaurusRecord):
        others = select(kind).where(kind.corpus_id.in_(corpora), kind.results_version != RESULTS_VERSION)
        result: StoredResult
        for result in session.scalars(others).all():  # type: ignore[assignment]
            in_use = kind is not CorpusModel or result is current_model(session, result.corpus_id, True)
            if in_use and result.is_outdated:
                upgrade_job(session, ledger, result, retry=True)


def upgrade_job(session: Session, ledger: Ledger, result: StoredResult, retry: bool = False) -> JobRecord:
    """The job to wait for, which is started if need be. Raises if the last one failed."""
    order, jobs = upgrade_order(result), select(JobRecord).where(JobRecord.corpus_id == result.corpus_id)
    # An import starts the upgrades when its model is there.
    if importing := session.scalar(
        jobs.where(JobRecord.kind == RestorationParams.kind, JobRecord.state.in_(UNFINISHED))
    ):
        return importing
    upgrades = jobs.where(
        JobRecord.lane == lane_of(result.corpus_id, order.lane), JobRecord.kind == UpgradeParams.kind
    )
    last = session.scalar(
        upgrades.where(JobRecord.workspace.is_not(None)).order_by(JobRecord.number.desc()).limit(1)
    )
    if last and not last.finished:
        return last
    if last and last.state == JobState.FAILED and not retry:
        raise Conflict(
            "upgrade_failed",
            f"An earlier release made this, and making it again failed: {(last.error or {})['detail']} "
            "What people put there is kept. Mend the cause, then run a build or regenerate it.",
            job=last.id,
        )
    corpus = session.get_one(CorpusRecord, result.corpus_id)
    return ledger.submit(session, order, corpus.id, corpus.workspace)
