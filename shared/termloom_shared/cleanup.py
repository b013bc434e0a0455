"""Frees what nothing refers to. Rows are marked as garbage first, and files deleted afterwards."""

from typing import Any

from sqlalchemy import ColumnElement, delete, exists, or_, select, true
from sqlalchemy.orm import Session

from termloom_shared.backends import Backends
from termloom_shared.database import now
from termloom_shared.ledger.ledger import DOCUMENTS_LANE
from termloom_shared.records.access import IdempotencyKey
from termloom_shared.records.artifacts import Artifact, Garbage
from termloom_shared.records.base import Record
from termloom_shared.records.corpora import Corpus, CorpusModel, Shard, ShardState, current_model
from termloom_shared.records.jobs import UNFINISHED, Job
from termloom_shared.storage.publishing import corpus_prefix

_DAY = 24 * 3600
_BATCH = 2000


def clean_corpus(backends: Backends, corpus_id: str) -> None:
    with backends.database.write() as session:
        dropped_models = _drop_models(session, corpus_id)
    for model_id in dropped_models:
        backends.broker.forget_answers(model_id)
    uploading = exists().where(Job.lane == f"{corpus_id}:{DOCUMENTS_LANE}", Job.state.in_(UNFINISHED))
    abandoned = or_(Shard.state == ShardState.RETIRED, (Shard.state == ShardState.STAGED) & ~uploading)
    drop_shards(backends, corpus_id, abandoned & _unreferenced(Shard))
    # Dropping an artifact frees those derived from it for the next pass.
    while _mark_artifacts(backends, corpus_id):
        pass
    _delete_garbage(backends)
    backends.sweep_cache()


def clean_everything(backends: Backends) -> None:
    with backends.database.read() as session:
        corpora = session.execute(select(Corpus.id, Corpus.name)).all()
    for corpus_id, name in corpora:
        if name is None:
            _drop_corpus(backends, corpus_id)
    _drop_old_jobs(backends)
    _delete_garbage(backends)
    backends.sweep_cache()


def drop_shards(backends: Backends, corpus_id: str, condition: ColumnElement[bool]) -> None:
    """One transaction each, as every shard takes its documents' entries with it."""
    with backends.database.read() as session:
        shard_ids = session.scalars(select(Shard.id).where(Shard.corpus_id == corpus_id, condition)).all()
    for shard_id in shard_ids:
        with backends.database.write() as session:
            session.execute(delete(Shard).where(Shard.id == shard_id, condition))


def _unreferenced(record: Any) -> ColumnElement[bool]:
    condition: ColumnElement[bool] = true()
    for table in Record.metadata.tables.values():
        for key in table.foreign_keys:
            if key.column.table is record.__table__ and key.ondelete is None:
                condition &= ~exists().where(key.parent == key.column)
    return condition


def _drop_models(session: Session, corpus_id: str) -> list[str]:
    current = current_model(session, corpus_id, allow_preliminary=True)
    superseded = select(CorpusModel.id).where(
        CorpusModel.corpus_id == corpus_id,
        CorpusModel.id != (current.id if current else ""),
        _unreferenced(CorpusModel),
    )
    model_ids = list(session.scalars(superseded))
    session.execute(delete(CorpusModel).where(CorpusModel.id.in_(model_ids)))
    return model_ids


def _mark_artifacts(backends: Backends, corpus_id: str) -> bool:
    in_use = exists().where(Job.id == Artifact.job_id, Job.state.in_(UNFINISHED))
    unneeded = select(Artifact.id, Artifact.prefix).where(
        Artifact.corpus_id == corpus_id, Artifact.source_id.is_(None), ~in_use, _unreferenced(Artifact)
    )
    with backends.database.write() as session:
        rows = session.execute(unneeded.limit(_BATCH)).all()
        session.add_all(Garbage(prefix=prefix, not_before=0) for _, prefix in rows)
        session.execute(delete(Artifact).where(Artifact.id.in_([artifact_id for artifact_id, _ in rows])))
    return bool(rows)


def _delete_garbage(backends: Backends) -> None:
    with backends.database.write() as session:
        writing = exists().where(Job.id == Garbage.job_id, Job.state.in_(UNFINISHED))
        due = or_(Garbage.not_before <= now(session), Garbage.job_id.is_not(None) & ~writing)
        prefixes = session.scalars(select(Garbage.prefix).where(due)).all()
    for start in range(0, len(prefixes), _BATCH):
        batch = prefixes[start : start + _BATCH]
        for prefix in batch:
            backends.store.delete(prefix)
        with backends.database.write() as session:
            session.execute(delete(Garbage).where(Garbage.prefix.in_(batch)))


def _drop_corpus(backends: Backends, corpus_id: str) -> None:
    drop_shards(backends, corpus_id, _unreferenced(Shard))
    with backends.database.write() as session:
        model_ids = session.scalars(select(CorpusModel.id).where(CorpusModel.corpus_id == corpus_id)).all()
        # Dependants first, so that no foreign key is left dangling at any point.
        for table in reversed(Record.metadata.sorted_tables):
            if "corpus_id" in table.c:
                session.execute(delete(table).where(table.c.corpus_id == corpus_id))
        session.execute(delete(Corpus).where(Corpus.id == corpus_id))
        session.merge(Garbage(prefix=corpus_prefix(corpus_id), not_before=0))
    for model_id in model_ids:
        backends.broker.forget_answers(model_id)


def _drop_old_jobs(backends: Backends) -> None:
    deleted = _BATCH
    while deleted == _BATCH:
        with backends.database.write() as session:
            cutoff = now(session) - backends.settings.job_retention_days * _DAY
            unfinished_roots = select(Job.root_id).where(Job.state.in_(UNFINISHED))
            old = select(Job.number).where(Job.finished_at < cutoff, Job.root_id.not_in(unfinished_roots))
            numbers = session.scalars(old.limit(_BATCH)).all()
            session.execute(delete(Job).where(Job.number.in_(numbers)))
            session.execute(
                delete(IdempotencyKey).where(IdempotencyKey.created_at < max(cutoff, now(session) - _DAY))
            )
        deleted = len(numbers)
