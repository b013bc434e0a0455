from sqlalchemy import ForeignKey, UniqueConstraint, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.errors import NotFound
from termloom_shared.plain import Json
from termloom_shared.records.base import Derived, Identified, Record, reference
from termloom_shared.records.corpora import current_model


class StoredThesaurus(Identified, Derived, Record):
    """It holds all that it needs, so it keeps no model alive."""

    __tablename__ = "thesauri"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)

    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    name: Mapped[str]
    options: Mapped[Json]
    # None if documents were deleted and it could not be made again; `error` then says why.
    artifact_id: Mapped[str | None] = reference("artifacts.id")
    error: Mapped[Json | None]
    model_number: Mapped[int | None]  # None if it comes from uploaded vectors alone.
    model_revision: Mapped[int | None]
    summary: Mapped[Json]
    version: Mapped[int] = mapped_column(default=0)  # Rises with every regeneration and judgement.
    updated_at: Mapped[float]

    @property
    def is_outdated(self) -> bool:
        return self.artifact_id is not None and super().is_outdated


class PairJudgement(Record):
    __tablename__ = "thesaurus_judgements"

    thesaurus_id: Mapped[str] = mapped_column(ForeignKey("thesauri.id", ondelete="CASCADE"), primary_key=True)
    pair: Mapped[str] = mapped_column(primary_key=True)  # A hash of the two words, in either order.
    headword: Mapped[str]
    term: Mapped[str]
    verdict: Mapped[str]
    type: Mapped[str | None]
    version: Mapped[int]


def thesaurus_named(session: Session, corpus_id: str, name: str) -> StoredThesaurus | None:
    return session.scalar(select(StoredThesaurus).filter_by(corpus_id=corpus_id, name=name))


def find_thesaurus(session: Session, corpus_id: str, name: str) -> StoredThesaurus:
    if record := thesaurus_named(session, corpus_id, name):
        return record
    raise NotFound(
        "thesaurus_not_found", f"There is no thesaurus named {name!r}. Create it, and wait for its job."
    )


def describe_thesaurus(session: Session, record: StoredThesaurus) -> Json:
    model, newest = None, current_model(session, record.corpus_id)
    if record.model_number is not None:
        newer = newest.number if newest and newest.number != record.model_number else None
        model = {"number": record.model_number, "preliminary": False, "newer": newer}
    shown = ("name", "options", "summary", "version", "error", "created_at", "updated_at")
    return {"model": model, **{name: getattr(record, name) for name in shown}}


def thesaurus_lane(name: str) -> str:
    return f"thesaurus-{name}"
