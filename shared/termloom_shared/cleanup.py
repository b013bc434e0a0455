"""Frees what nothing refers to. Rows are marked as garbage first, and files deleted afterwards."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, or_, select, true, update
from sqlalchemy.orm import Session, aliased

from termloom_shared.backends import Backends
from termloom_shared.database import CLOCK, now, unlocked
from termloom_shared.ledger.ledger import DOCUMENTS_LANE, Ledger
from termloom_shared.locks import GARBAGE, NO_CORPUS
from termloom_shared.ownership import OWNERS, owned_by
from termloom_shared.plain import RESULTS_VERSION
from termloom_shared.records.access import IdempotencyKey
from termloom_shared.records.artifacts import Artifact, Garbage, Hold
from termloom_shared.records.base import Record
from termloom_shared.records.corpora import (
    CorpusModel,
    CorpusRecord,
    DocumentEntry,
    Shard,
    ShardState,
    Tombstone,
    current_model,
)
from termloom_shared.records.jobs import BATCH, UNFINISHED, JobRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_shared.records.webhooks import Delivery
from termloom_shared.refreshing import start_all_refreshes
from termloom_shared.storage.publishing import IS_CONDEMNED, condemn_expired, corpus_prefix
from termloom_shared.storage.uploads import UPLOADS_FOLDER

_DAY = 24 * 3600
_BATCH = 2000
_OF_RELATIONS = ("candidates", "sides", "sentences", "stems", "pairs")  # Kinds of artifact.
_STOPPING_SECONDS, _LATE_WRITE_SECONDS = 5, 30
_CUT_SHORT = Garbage.job_id.is_not(None) & ~exists().where(
    JobRecord.id == Garbage.job_id, JobRecord.state.in_(UNFINISHED)
)


def retire_corpus(session: Session, ledger: Ledger, corpus: CorpusRecord) -> None:
    """It vanishes for users at once, and a cleanup job removes the rest."""
    roots = select(JobRecord).where(
        JobRecord.corpus_id == corpus.id, JobRecord.parent_id.is_(None), JobRecord.state.in_(UNFINISHED)
    )
    for job in session.scalars(roots).all():
        ledger.cancel(session, job)
    corpus.name = None
    session.execute(update(JobRecord).where(JobRecord.corpus_id == corpus.id).values(workspace=None))
    ledger.request_cleanup(session, None)


def clean_corpus(backends: Backends, corpus_id: str) -> None:
    with backends.database.write(corpus_id) as session:
        dropped_models = _drop_models(session, corpus_id)
    for model_id in dropped_models:
        backends.broker.forget_answers(model_id)
    busy = exists().where(JobRecord.lane == f"{corpus_id}:{DOCUMENTS_LANE}", JobRecord.state.in_(UNFINISHED))
    abandoned = or_(Shard.state == ShardState.RETIRED, (Shard.state == ShardState.STAGED) & ~busy)
    drop_shards(partial(backends.database.write, corpus_id), corpus_id, abandoned & _unreferenced(Shard))
    # Dropping an artifact frees those derived from it for the next pass.
    while _mark_artifacts(backends, corpus_id):
        pass
    _delete_garbage(backends)
    backends.erase_leftovers()


def clean_everything(backends: Backends) -> None:
    with backends.database.read() as session:
        deleted = session.scalars(select(CorpusRecord.id).where(CorpusRecord.name.is_(None))).all()
    for corpus_id in deleted:
        _drop_corpus(backends, corpus_id)
    _drop_old_records(backends)
    start_all_refreshes(backends.database, backends.ledger)  # What failed is tried again.
    with backends.database.read() as session:
        purging = session.scalars(select(Tombstone.corpus_id).distinct()).all()
    for corpus_id in purging:
        with backends.database.write(corpus_id) as session:
            if session.get(CorpusRecord, corpus_id):
                backends.ledger.request_cleanup(session, corpus_id)
    _delete_garbage(backends)
    backends.erase_leftovers()


def drop_shards(
    write: Callable[[], AbstractContextManager[Session]], corpus_id: str, condition: ColumnElement[bool]
) -> None:
    """One transaction each, as every shard takes its documents' entries with it."""
    first = select(Shard.id).where(Shard.corpus_id == corpus_id, condition).limit(1)
    while True:
        with write() as session:
            if not (shard_id := session.scalar(first)):
                return
            session.execute(delete(Shard).where(Shard.id == shard_id))


def _unreferenced(record: Any) -> ColumnElement[bool]:
    condition: ColumnElement[bool] = true()
    for table in Record.metadata.tables.values():
        for key in table.foreign_keys:
            if key.column.table is record.__table__ and key.ondelete is None:
                condition &= ~exists().where(key.parent == key.column)
    return condition


def _drop_models(session: Session, corpus_id: str) -> list[str]:
    """The old ones tell which text was deleted, so they stay until nothing else holds it."""
    corpus = session.get(CorpusRecord, corpus_id)
    if corpus is None:
        return []
    current = current_model(session, corpus_id, allow_preliminary=True)
    superseded = select(CorpusModel.id).where(
        CorpusModel.corpus_id == corpus_id,
        CorpusModel.id != (current.id if current else ""),
        _unreferenced(CorpusModel),
        ~exists().where(
            ThesaurusRecord.corpus_id == corpus_id, ThesaurusRecord.model_number == CorpusModel.number
        ),
    )
    unpurged = session.scalar(
        select(func.min(JobRecord.purged_revision)).where(JobRecord.corpus_id == corpus_id)
    )
    purged = min(corpus.purged_revision, corpus.purged_revision if unpurged is None else unpurged)
    tombstones = Tombstone.corpus_id == corpus_id
    needed = exists().where(
        tombstones,
        Tombstone.revision > purged,
        Tombstone.revision > CorpusModel.revision,
        Tombstone.revision <= (current.revision if current else corpus.revision),
    )
    model_ids = list(session.scalars(superseded.where(~needed | CorpusModel.number.is_(None))))
    session.execute(delete(CorpusModel).where(CorpusModel.id.in_(model_ids)))
    older = exists().where(CorpusModel.corpus_id == corpus_id, CorpusModel.revision < Tombstone.revision)
    session.execute(delete(Tombstone).where(tombstones, Tombstone.revision <= purged, ~older))
    return model_ids


def _mark_artifacts(backends: Backends, corpus_id: str) -> bool:
    in_use = exists().where(JobRecord.id == Artifact.job_id, JobRecord.state.in_(UNFINISHED))
    # No recipe leads to a part that an earlier release derived from a text.
    old_part = (Artifact.results_version != RESULTS_VERSION) & Artifact.kind.not_in(("text", "vector_export"))
    # Each edit of a relation's sets leaves candidates behind. The steps towards some go with them.
    source = aliased(Artifact)
    has_candidates = exists().where(source.id == Artifact.source_id, source.kind == "candidates")
    for_relation = Artifact.kind.in_(_OF_RELATIONS) & ~has_candidates
    models = select(CorpusModel.id).where(CorpusModel.corpus_id == corpus_id)
    reading = exists().where(JobRecord.model_id.in_(models), JobRecord.queue == BATCH)
    unneeded = select(Artifact.id, Artifact.prefix).where(
        Artifact.corpus_id == corpus_id,
        Artifact.source_id.is_(None) | old_part | (for_relation & ~reading),
        ~in_use,
        _unreferenced(Artifact),
    )
    with backends.database.write(corpus_id) as session:
        rows = session.execute(unneeded.limit(_BATCH)).all()
        session.add_all(Garbage(prefix=prefix, not_before=0) for _, prefix in rows)
        session.execute(delete(Artifact).where(Artifact.id.in_([artifact_id for artifact_id, _ in rows])))
    return bool(rows)


def is_cleanup_owed(session: Session) -> bool:
    """Whether files wait that no job's end will free: those of a download or a writer that died."""
    lapsed, cut_short = exists().where(Hold.until < now(session)), exists().where(_CUT_SHORT, ~_held(session))
    return bool(session.scalar(select(lapsed | cut_short)))


def _held(session: Session) -> ColumnElement[bool]:
    held = exists().where(Hold.until > now(session), Garbage.prefix.contains(Hold.corpus_id))
    return held.where(~Garbage.prefix.contains(UPLOADS_FOLDER))  # No archive has those.


def _delete_garbage(backends: Backends) -> None:
    """A write may land after its job has ended, so its prefix is emptied again soon, and when it is due."""
    last = ""
    while True:
        with backends.database.write(GARBAGE) as session:
            condemn_expired(session)
            just_ended = exists().where(
                JobRecord.id == Garbage.job_id, JobRecord.finished_at > now(session) - _LATE_WRITE_SECONDS
            )
            due = select(Garbage.prefix, IS_CONDEMNED).where(
                ~_held(session), IS_CONDEMNED | _CUT_SHORT, Garbage.prefix > last
            )
            rows = session.execute(due.order_by(Garbage.prefix).limit(_BATCH)).all()
        prefixes, condemned = [row[0] for row in rows], [row[0] for row in rows if row[1]]
        if not prefixes:
            return
        for last in prefixes:
            backends.store.delete(last)
        with backends.database.write(GARBAGE) as session:
            emptied = Garbage.prefix.in_(prefixes)
            session.execute(delete(Garbage).where(Garbage.prefix.in_(condemned)))
            session.execute(update(Garbage).where(emptied, ~just_ended).values(job_id=None))


def _drop_corpus(backends: Backends, corpus_id: str) -> None:
    _await_stopped_jobs(backends, corpus_id)
    with backends.database.read() as session:
        shard_ids = session.scalars(select(Shard.id).where(Shard.corpus_id == corpus_id)).all()
        is_held = session.scalar(select(exists().where(Hold.corpus_id == corpus_id)))
    if backends.is_disk_full() and not is_held:  # Deleting the rows takes room, which the files give.
        backends.store.delete(corpus_prefix(corpus_id))
        backends.sweep_cache()
    for shard_id in shard_ids:  # The bulk of its rows, in short transactions.
        with backends.database.write(corpus_id) as session:
            session.execute(delete(DocumentEntry).where(DocumentEntry.shard_id == shard_id))
    with backends.database.write(corpus_id) as session:
        model_ids = session.scalars(select(CorpusModel.id).where(CorpusModel.corpus_id == corpus_id)).all()
        # Dependants first, so that no foreign key is left dangling at any point.
        for table in reversed(OWNERS):
            session.execute(delete(table).where(owned_by(corpus_id, table)))
        session.execute(delete(CorpusRecord).where(CorpusRecord.id == corpus_id))
        session.merge(Garbage(prefix=corpus_prefix(corpus_id), not_before=0))
    for model_id in model_ids:
        backends.broker.forget_answers(model_id)


def _await_stopped_jobs(backends: Backends, corpus_id: str) -> None:
    """A worker finds the processes that it has to stop by their jobs' rows."""
    stopping = exists().where(JobRecord.corpus_id == corpus_id, JobRecord.pid.is_not(None))
    deadline = time.monotonic() + _STOPPING_SECONDS
    while time.monotonic() < deadline:
        with backends.database.read() as session:
            if not session.scalar(select(stopping)):
                return
        time.sleep(0.2)


def _drop_old_records(backends: Backends) -> None:
    cutoff = CLOCK - backends.settings.job_retention_days * _DAY
    unfinished_roots = select(JobRecord.root_id).where(JobRecord.state.in_(UNFINISHED))
    is_old = (JobRecord.finished_at < cutoff) & JobRecord.root_id.not_in(unfinished_roots)
    with backends.database.read() as session:
        corpus_ids = session.scalars(select(JobRecord.corpus_id).where(is_old).distinct()).all()
    for corpus_id in corpus_ids:
        old, deleted = select(JobRecord.number).where(is_old, JobRecord.corpus_id == corpus_id), _BATCH
        while deleted == _BATCH:
            with backends.database.write(corpus_id or NO_CORPUS) as session:
                numbers = session.scalars(old.limit(_BATCH)).all()
                session.execute(delete(JobRecord).where(JobRecord.number.in_(numbers)))
            deleted = len(numbers)
    with backends.database.write(GARBAGE) as session:
        session.execute(delete(Hold).where(unlocked(Hold.id, Hold.until < now(session))))
        settled = unlocked(Delivery.number, Delivery.due_at.is_(None), Delivery.created_at < cutoff)
        session.execute(delete(Delivery).where(settled))
        made_at = IdempotencyKey.created_at
        session.execute(delete(IdempotencyKey).where((made_at < cutoff) | (made_at < now(session) - _DAY)))
