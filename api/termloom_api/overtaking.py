"""A deletion overtakes what was sent before it, which would otherwise bring the deleted thing back."""

from collections.abc import Callable, Collection, Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.context import backends, reading, writing
from termloom_api.finding import find_corpus
from termloom_shared.errors import Conflict
from termloom_shared.judgements.thesauri import ThesaurusLog
from termloom_shared.ledger.ledger import Order, lane_of
from termloom_shared.ledger.params import RefreshParams
from termloom_shared.records.base import Identified
from termloom_shared.records.corpora import CorpusRecord, inputs_moved, synonyms_moved
from termloom_shared.records.jobs import UNFINISHED, JobRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_shared.staleness import StoredResult

Ordering = Callable[[Session, CorpusRecord, str], Order]


def stop_writers(session: Session, corpus_id: str, noun: str, kinds: Collection[str], **params: str) -> bool:
    """Fails the unfinished jobs of these kinds that have these parameters. False if there is none."""
    unfinished = select(JobRecord).where(
        JobRecord.corpus_id == corpus_id, JobRecord.kind.in_(kinds), JobRecord.state.in_(UNFINISHED)
    )
    writers = [job for job in session.scalars(unfinished) if params.items() <= job.params.items()]
    _stop(session, writers, noun)
    return bool(writers)


def delete_result(
    corpus: str, name: str, kind: type[StoredResult], find: Callable[[Session, str, str], StoredResult]
) -> None:
    """Deletes a relation or a thesaurus, also one whose first job has not ended."""
    with writing() as session:
        corpus_id = find_corpus(session, corpus).id
        lane = select(JobRecord).filter_by(lane=lane_of(corpus_id, kind.lane_for(name)), parent_id=None)
        jobs = session.scalars(lane.where(JobRecord.state.in_(UNFINISHED))).all()
        _stop(session, jobs, kind.noun)
        if not jobs or kind.named(session, corpus_id, name):
            record = find(session, corpus_id, name)
            if isinstance(record, ThesaurusRecord) and ThesaurusLog(session, record).counts:
                synonyms_moved(session, corpus_id)
            session.delete(record)
            inputs_moved(session, corpus_id)  # It may have been another's rival.
        backends().ledger.request_cleanup(session, corpus_id)


def unless_deleted(
    corpus: str, name: str, find: Callable[[Session, str, str], Identified | None], order: Ordering
) -> Ordering:
    """For `submit_upload`: while the body arrives, there is no job yet that a deletion could stop."""
    with reading() as session:
        target = find(session, find_corpus(session, corpus).id, name)

    def checked(session: Session, record: CorpusRecord, upload: str) -> Order:
        if target and getattr(find(session, record.id, name), "id", None) != target.id:
            raise Conflict(
                "deleted_meanwhile",
                f"{name} was deleted or renamed while the file was arriving. Send it again to make it anew.",
            )
        return order(session, record, upload)

    return checked


def _stop(session: Session, jobs: Iterable[JobRecord], noun: str) -> None:
    detail = f"The {noun.replace('_', ' ')} was deleted meanwhile. Send this again to make it anew."
    for job in jobs:
        if job.kind == RefreshParams.kind:
            backends().ledger.cancel(session, job)
        else:
            backends().ledger.fail(session, job, Conflict(f"{noun}_deleted", detail))
