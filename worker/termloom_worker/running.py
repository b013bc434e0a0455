"""What a job's code sees of the ledger and the store."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_services.arrays import tables
from termloom_services.parts import Part
from termloom_services.pieces import Pieces
from termloom_services.reading.masking import Mask
from termloom_shared.backends import Backends
from termloom_shared.database import after_commit
from termloom_shared.errors import DomainError
from termloom_shared.ledger.ledger import LeaseLost, Order
from termloom_shared.locks import NO_CORPUS
from termloom_shared.outages import Outage
from termloom_shared.plain import Json, Progress
from termloom_shared.records.artifacts import Artifact, find_artifact
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import JobRecord
from termloom_shared.storage import publishing

T = TypeVar("T")

_REPORT_SECONDS = 0.5


class Suspended(BaseException):
    """The job waits for its children, and will start over when they have succeeded."""


class RunningJob:
    """One attempt at a job. It may be run again from the top at any time, so each step must be repeatable."""

    def __init__(self, backends: Backends, claimed: JobRecord) -> None:
        self.backends, self.settings = backends, backends.settings
        self.id, self.model_id = claimed.id, claimed.model_id
        self.corpus_id = claimed.corpus_id or NO_CORPUS
        self.record = self._claimed = claimed  # Each transaction of `write` has a `record` of its own.
        self.finished, self._params = False, claimed.params
        self._epoch, self._root_id, self._notes = claimed.epoch, claimed.root_id, dict(claimed.notes)
        self._reported_at = time.monotonic()

    @cached_property
    def corpus(self) -> CorpusRecord:
        with self.read() as session:
            return session.get_one(CorpusRecord, self.corpus_id)

    def mask_line(self, line: str) -> str:
        """For the log, so it asks no database. A job that has not read its corpus has read no text."""
        corpus, own = vars(self).get("corpus"), self._params
        kinds = [*own.get("mask", ()), *(corpus.mask if corpus else ())]
        patterns = [*own.get("mask_patterns", ()), *(corpus.mask_patterns if corpus else ())]
        try:
            return Mask(kinds, patterns).text(line)
        except DomainError:
            return "(It could not be masked.)"

    def read(self) -> AbstractContextManager[Session]:
        return self.backends.database.read()

    @contextmanager
    def write(self, *others: str, everything: bool = False) -> Iterator[Session]:
        """A transaction that commits only while this attempt holds the job.

        It may change the job's corpus and the `others`, or with `everything` keeps all other writers waiting.
        """
        with self.backends.database.write(*(() if everything else (self.corpus_id, *others))) as session:
            self.record = self.backends.ledger.guard(session, self.id, self._epoch)
            yield session

    def finish(self, session: Session, result: Json) -> Json:
        """Ends the job in the transaction that publishes its work. Otherwise returning the result does it."""
        self.backends.ledger.succeed(session, self.record, result)
        after_commit(session, lambda: setattr(self, "finished", True))
        return result

    def progress(self, stage: str) -> Progress:
        def report(done: int, total: int) -> None:
            if time.monotonic() - self._reported_at >= _REPORT_SECONDS:
                # The work so far is worth more than a report.
                with suppress(Outage), self.backends.database.guarded() as session:
                    self.backends.ledger.report(session, self._claimed, stage, int(done), int(total))
                self._reported_at = time.monotonic()

        return report

    def remember(self, name: str, compute: Callable[[], T]) -> T:
        """A JSON value that later runs of this job get back unchanged."""
        if name not in self._notes:
            notes = {**self._notes, name: compute()}
            with self.write():
                self.record.notes = notes
            self._notes = notes
        return self._notes[name]

    def noted(self, name: str) -> Any:
        """What an earlier run has remembered, or None."""
        return self._notes.get(name)

    def pin(self, session: Session, model_id: str | None) -> None:
        self.record.model_id = self.model_id = model_id

    def fan_out(self, step: str, stage: str, orders: Callable[[], Sequence[Order]]) -> list[Json]:
        """The results of child jobs, in order. A step's first call starts them and suspends this job."""
        if (results := self._results_of(step)) or not (wanted := list(orders())):
            return results
        with self.write() as session:
            self.backends.ledger.suspend(session, self.record, step, stage, wanted)
        raise Suspended

    def _results_of(self, step: str) -> list[Json]:
        children = (
            select(JobRecord.result)
            .where(JobRecord.parent_id == self.id, JobRecord.step == step)
            .order_by(JobRecord.number)
        )
        with self.read() as session:
            return [result or {} for result in session.scalars(children)]

    def load(self, kind: type[T], artifact: Artifact | str) -> T:
        return self.backends.open(artifact, tables.load, kind)

    def pieces(self, catalog: Artifact | str) -> Pieces:
        """Of the model with that `text_id`."""
        return self.backends.open_catalog(catalog, Pieces.stored).checked()

    def view(self, catalog: Artifact | str, part: Part[T]) -> T:
        return self.pieces(catalog).view(part.view)

    def reuse(self, recipe: str) -> Artifact | None:
        """The corpus's artifact of that recipe, which cleanup then leaves until this job has ended."""
        with self.write() as session:
            if found := find_artifact(session, self.corpus_id, recipe):
                found.job_id = self._root_id
        return found

    def store(
        self, record: Any, kind: str, recipe: str | None = None, source_id: str | None = None
    ) -> Artifact:
        """Publishes a dataclass of arrays. Some record must refer to it by the time that the job ends."""
        with self.backends.cache.scratch() as folder:
            tables.save(record, folder)
            return self.store_folder(folder, kind, self.corpus_id, recipe, source_id)

    def store_folder(
        self,
        scratch: Path,
        kind: str,
        corpus_id: str | None,
        recipe: str | None = None,
        source_id: str | None = None,
    ) -> Artifact:
        """Publishes a folder from `cache.scratch()`, which then moves into the cache."""
        return self.store_folders({scratch: recipe}, kind, corpus_id, source_id)[0]

    def store_folders(
        self,
        recipes: Mapping[Path, str | None],
        kind: str,
        corpus_id: str | None,
        source_id: str | None = None,
    ) -> list[Artifact]:
        """Many at once share their transactions, and their waits for the store."""
        owner, store = self._root_id, self.backends.store
        with self.write() as session:
            folders = {publishing.reserve_prefix(session, corpus_id, owner): folder for folder in recipes}
        written = store.put_folders(folders)
        try:
            with self.write(corpus_id or NO_CORPUS) as session:
                artifacts = [
                    publishing.publish(
                        session, corpus_id, kind, prefix, written[prefix], recipes[folder], owner, source_id
                    )
                    for prefix, folder in folders.items()
                ]
        except LeaseLost:
            # Cleanup may have emptied the prefixes while this process was cut off.
            with suppress(Outage):
                for prefix in folders:
                    store.delete(prefix)
            raise
        for artifact, (prefix, folder) in zip(artifacts, folders.items(), strict=True):
            if artifact.prefix == prefix:
                self.backends.cache.adopt(artifact, folder)
        return artifacts
