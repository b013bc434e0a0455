"""Raw uploads, which no mask has seen. They leave the store soon after their request or job has ended.

Every process sees to that, so it needs no free slot in a queue.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from termloom_shared.database import Busy, Database, now
from termloom_shared.errors import Unavailable
from termloom_shared.locks import GARBAGE, NO_CORPUS
from termloom_shared.outages import Outage
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact, Garbage
from termloom_shared.records.base import new_id
from termloom_shared.records.jobs import UNFINISHED, JobRecord
from termloom_shared.storage.publishing import IS_CONDEMNED, condemn_expired, corpus_prefix, publish
from termloom_shared.storage.store import Store

UPLOAD = "upload"  # The kind of artifact.
# An upload is two files: its files one after another, and a JSON list of their [name, size].
UPLOAD_DATA, UPLOAD_INDEX = "data", "files.json"
UPLOADS_FOLDER = "/uploads/"
CHORE_SECONDS = 5

_LEASE_SECONDS = 40


class RawUploads:
    """A prefix that is being received is garbage under a lease, which lapses if this process dies."""

    def __init__(self, database: Database, store: Store) -> None:
        self._database, self._store = database, store
        self._receiving: set[str] = set()

    def reserve(self, session: Session, corpus_id: str) -> str:
        prefix = f"{corpus_prefix(corpus_id)}{UPLOADS_FOLDER}{new_id()}"
        session.add(Garbage(prefix=prefix, not_before=now(session) + _LEASE_SECONDS))
        return prefix

    @contextmanager
    def receiving(self, prefix: str) -> Iterator[None]:
        """What the block has not published is deleted."""
        self._receiving.add(prefix)
        try:
            yield
        finally:
            self._receiving.discard(prefix)
            with suppress(Outage):  # The lease will lapse.
                with self._database.read() as session:
                    published = _is_published(session, prefix)
                if not published:
                    self._store.delete(prefix)

    def publish(self, session: Session, corpus_id: str, prefix: str, files: Json) -> Artifact:
        if not _lease(session, prefix):
            raise Unavailable(
                "upload_expired",
                "The database was out of reach too long, so the upload was not kept. Send it again.",
                retry_after=1,
            )
        return publish(session, corpus_id, UPLOAD, prefix, files)

    def renew(self) -> None:
        if prefixes := self._receiving.copy():
            with self._database.write(GARBAGE) as session:
                for prefix in prefixes:
                    if lease := _lease(session, prefix):
                        lease.not_before = now(session) + _LEASE_SECONDS
                    elif not _is_published(session, prefix):  # Its writer goes on after a sweep.
                        session.merge(Garbage(prefix=prefix, not_before=0))

    def sweep(self) -> None:
        """Files go before rows, so that a crash leaves no orphan."""
        in_use = exists().where(JobRecord.id == Artifact.job_id, JobRecord.state.in_(UNFINISHED))
        ended = select(Artifact.id, Artifact.prefix, Artifact.corpus_id).where(
            Artifact.kind == UPLOAD, ~in_use
        )
        reserved = select(Garbage.prefix).where(Garbage.prefix.contains(UPLOADS_FOLDER))
        with self._database.read() as session:
            artifacts, any_reserved = session.execute(ended).all(), session.scalar(reserved.limit(1))
        for artifact_id, prefix, corpus_id in artifacts:
            self._store.delete(prefix)
            with suppress(Busy), self._database.write(corpus_id or NO_CORPUS, patience=1) as session:
                session.execute(delete(Artifact).filter_by(id=artifact_id))
        if any_reserved:
            with self._database.write(GARBAGE) as session:
                condemn_expired(session)
                lapsed = session.scalars(reserved.where(IS_CONDEMNED)).all()
            for prefix in lapsed:
                self._store.delete(prefix)
                with self._database.write(GARBAGE) as session:
                    session.execute(delete(Garbage).filter_by(prefix=prefix))


def _lease(session: Session, prefix: str) -> Garbage | None:
    reserved = session.get(Garbage, prefix, with_for_update=True)
    return reserved if reserved and reserved.not_before > now(session) else None


def _is_published(session: Session, prefix: str) -> bool:
    return session.get(Artifact, prefix.rpartition("/")[2]) is not None
