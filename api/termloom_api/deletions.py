"""The deleted text that is still stored, which answers have to leave out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from termloom_api.finding import load_view
from termloom_services.results.redaction import Redaction
from termloom_shared.judgements.relations import quoted_by, without_text
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.tombstones import Unpurged, unpurged


@dataclass(frozen=True)
class Deletions:
    """The documents that were deleted after a revision."""

    since: int = 0
    stored: Unpurged | None = None  # None if there are none, as nearly always.

    @staticmethod
    def after(session: Session, corpus: CorpusRecord, revision: int | None) -> "Deletions":
        """`session` is the snapshot in which the source was found."""
        if revision is None or revision >= corpus.purge_revision:
            return Deletions()
        return Deletions(revision, unpurged(session, corpus.id, corpus.purge_revision))

    @staticmethod
    def still_stored(session: Session, corpus: CorpusRecord) -> "Deletions":
        """Those that any of the corpus's models holds."""
        oldest = select(func.min(CorpusModel.revision)).filter_by(corpus_id=corpus.id)
        return Deletions.after(session, corpus, session.scalar(oldest) if corpus.purge_revision else None)

    @cached_property
    def redaction(self) -> Redaction | None:
        return self.stored and Redaction(*self.stored, load_view)

    @cached_property
    def documents(self) -> set[str]:
        return self.redaction.documents(self.since) if self.redaction else set()

    def lost(self, phrases: Iterable[str]) -> set[str]:
        return self.redaction.lost(phrases) if self.redaction else set()

    def left_out_of(self, answer: Json) -> Json:
        return self.redaction.apply(answer, self.since) if self.redaction else answer

    def left_out_of_judgements(self, edits: Collection[Json]) -> list[Json]:
        """Those of a relation or on mentions, which quote what they are about."""
        lost = self.lost(phrase for edit in edits for phrase in quoted_by(edit))
        return [
            without_text(edit)
            if edit.get("document") in self.documents or lost.intersection(quoted_by(edit))
            else edit
            for edit in edits
        ]
