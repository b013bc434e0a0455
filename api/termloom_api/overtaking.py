"""A deletion overtakes what was sent before it, which would otherwise bring the deleted thing back."""

from collections.abc import Callable, Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.context import backends, reading
from termloom_api.finding import find_corpus
from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import Order
from termloom_shared.records.base import Identified
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import UNFINISHED, JobRecord

Ordering = Callable[[Session, CorpusRecord, str], Order]


def stop_writers(session: Session, corpus_id: str, noun: str, kinds: Collection[str], **params: str) -> bool:
    """Fails the unfinished jobs of these kinds that have these parameters. False if there is none."""
    unfinished = select(JobRecord).where(
        JobRecord.corpus_id == corpus_id, JobRecord.kind.in_(kinds), JobRecord.state.in_(UNFINISHED)
    )
    writers = [job for job in session.scalars(unfinished) if params.items() <= job.params.items()]
    detail = f"The {noun.replace('_', ' ')} was deleted meanwhile. Send this again to make it anew."
    for job in writers:
        backends().ledger.fail(session, job, Conflict(f"{noun}_deleted", detail))
    return bool(writers)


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
