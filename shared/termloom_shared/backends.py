"""One process's connections to the database, Redis and the object store."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.broker import Broker
from termloom_shared.database import Database
from termloom_shared.errors import DomainError
from termloom_shared.ledger.ledger import Ledger
from termloom_shared.periodic import every
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.refreshing import start_refreshes
from termloom_shared.settings import Settings
from termloom_shared.storage.cache import ArtifactCache
from termloom_shared.storage.reserve import Reserve
from termloom_shared.storage.shelf import CorpusShelf
from termloom_shared.storage.store import Store
from termloom_shared.storage.uploads import CHORE_SECONDS, RawUploads

T = TypeVar("T")
K = TypeVar("K")

_SWEEP_SECONDS, _COUNTER_SECONDS = 30, 2


class Backends:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()  # type: ignore[call-arg]
        self.database = Database(self.settings.database_url)
        self.reserve = Reserve(self.database.file.parent) if self.database.file else None
        self.broker = Broker(self.settings.redis_url)
        self.counters = self.broker.counters
        self.ledger = Ledger(self.database, self.broker, self.settings)
        self.database.before_commit = self._before_commit

    def _before_commit(self, session: Session) -> None:
        for corpus_id, retry in session.info.pop("moved", {}).items():
            start_refreshes(session, self.ledger, corpus_id, retry)
        self.ledger.before_commit(session)

    def start_chores(self) -> None:
        """For the API's processes and each worker's main one."""
        every(_SWEEP_SECONDS, self.sweep_cache)
        every(_COUNTER_SECONDS, self.broker.send_counters)
        every(CHORE_SECONDS, self.uploads.renew)
        every(CHORE_SECONDS, self.uploads.sweep)

    @cached_property
    def store(self) -> Store:
        return Store(self.settings.store_url)

    @cached_property
    def cache(self) -> ArtifactCache:
        return ArtifactCache(self.store, self.settings.cache_dir, self.settings.cache_bytes, self.counters)

    @cached_property
    def uploads(self) -> RawUploads:
        return RawUploads(self.database, self.store)

    def artifact(self, artifact_id: str) -> Artifact:
        with self.database.read() as session:
            return session.get_one(Artifact, artifact_id)

    def open(self, artifact: Artifact | str, load: Callable[[K, Path], T], kind: K) -> T:
        """As `cache.open`. If cleanup has taken it since it was found, that raises `NoResultFound`."""
        found = self.artifact(artifact) if isinstance(artifact, str) else artifact
        try:
            return self.cache.open(found, load, kind)
        except (DomainError, FileNotFoundError):
            self.artifact(found.id)
            raise

    def shelf(self, corpus_id: str) -> CorpusShelf:
        return CorpusShelf(corpus_id, self.database, self.cache)

    def open_catalog(self, artifact: Artifact | str, load: Callable[[CorpusShelf, Path], T]) -> T:
        """As `open`, for one that names others of its corpus."""
        found = self.artifact(artifact) if isinstance(artifact, str) else artifact
        return self.open(found, load, self.shelf(found.corpus_id or ""))

    def is_disk_full(self) -> bool:
        """Only work that frees room may write meanwhile."""
        return bool(self.reserve and self.reserve.lacking_bytes())

    def erase_leftovers(self) -> None:
        """Ends a cleanup. Chores do the same on other hosts, and whatever a reader holds up here."""
        self.sweep_cache()
        self.database.truncate_log()

    def sweep_cache(self) -> None:
        """Deleted text must leave every host's cache too."""
        held = self.cache.held()
        gone, names = set(held), iter(held)
        deleted = select(CorpusRecord.id).where(CorpusRecord.name.is_(None))
        live = select(Artifact.id).where(Artifact.corpus_id.is_(None) | Artifact.corpus_id.not_in(deleted))
        with self.database.read() as session:
            while batch := list(islice(names, 1000)):
                gone.difference_update(session.scalars(live.where(Artifact.id.in_(batch))))
        self.cache.sweep(gone)
