from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, Session

from termloom_shared.errors import NotFound
from termloom_shared.plain import Json
from termloom_shared.records.base import Derived, Record, reference
from termloom_shared.records.corpora import current_model
from termloom_shared.records.judgements import LogOwner, count_conflicts


class ThesaurusRecord(LogOwner, Derived, Record):
    """It holds all that it needs, so it keeps no model alive. Regenerating it raises its version, too."""

    __tablename__ = "thesauri"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)
    noun = "thesaurus"

    options: Mapped[Json]
    # None if documents were deleted and it could not be made again; `error` then says why.
    artifact_id: Mapped[str | None] = reference("artifacts.id")
    error: Mapped[Json | None]
    model_number: Mapped[int | None]  # None if it comes from uploaded vectors alone.
    model_revision: Mapped[int | None]
    summary: Mapped[Json]
    updated_at: Mapped[float]

    @property
    def is_outdated(self) -> bool:
        return self.artifact_id is not None and super().is_outdated


def find_thesaurus(session: Session, corpus_id: str, name: str) -> ThesaurusRecord:
    if record := ThesaurusRecord.named(session, corpus_id, name):
        return record
    raise NotFound(
        "thesaurus_not_found", f"There is no thesaurus named {name!r}. Create it, and wait for its job."
    )


def describe_thesaurus(session: Session, record: ThesaurusRecord) -> Json:
    model, newest = None, current_model(session, record.corpus_id)
    if record.model_number is not None:
        newer = newest.number if newest and newest.number != record.model_number else None
        model = {"number": record.model_number, "preliminary": False, "newer": newer}
    shown = ("name", "options", "summary", "version", "error", "created_at", "updated_at")
    fields = {name: getattr(record, name) for name in shown}
    return fields | {"model": model, "conflicts": count_conflicts(session, record)}


def thesaurus_lane(name: str) -> str:
    return f"thesaurus-{name}"
