"""Keeps a job under way for as long as a corpus has a mask that its stored documents may lack."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from termloom_shared.ledger.ledger import DOCUMENTS_LANE, Ledger, Order, lane_of
from termloom_shared.ledger.params import MaskingParams
from termloom_shared.records.corpora import CorpusRecord, Shard
from termloom_shared.records.jobs import JobRecord


def set_masks(
    session: Session, ledger: Ledger, corpus: CorpusRecord, kinds: Sequence[str], patterns: Sequence[str]
) -> None:
    corpus.mask, corpus.mask_patterns = list(dict.fromkeys(kinds)), list(dict.fromkeys(patterns))
    session.flush()
    is_used = exists().where(Shard.corpus_id == corpus.id) | exists().where(JobRecord.corpus_id == corpus.id)
    applied = corpus.masks & set(corpus.applied_masks) if session.scalar(select(is_used)) else corpus.masks
    corpus.applied_masks = sorted(applied)
    start_masking(session, ledger, corpus)


def add_masks(
    session: Session, ledger: Ledger, corpus: CorpusRecord, kinds: Sequence[str], patterns: Sequence[str]
) -> None:
    set_masks(session, ledger, corpus, [*corpus.mask, *kinds], [*corpus.mask_patterns, *patterns])


def last_masking(session: Session, corpus: CorpusRecord) -> JobRecord | None:
    jobs = select(JobRecord).filter_by(lane=lane_of(corpus.id, DOCUMENTS_LANE), kind=MaskingParams.kind)
    return session.scalar(jobs.order_by(JobRecord.number.desc()).limit(1))


def start_masking(session: Session, ledger: Ledger, corpus: CorpusRecord) -> JobRecord | None:
    """The job to wait for, or None if all is masked. One that is running takes up later masks too."""
    if corpus.is_masked or corpus.name is None:
        return None
    if (last := last_masking(session, corpus)) and not last.finished:
        return last
    return ledger.submit(session, Order(MaskingParams(), lane=DOCUMENTS_LANE), corpus.id, corpus.workspace)


def start_all_maskings(session: Session, ledger: Ledger) -> None:
    for corpus in session.scalars(select(CorpusRecord)).all():
        start_masking(session, ledger, corpus)
