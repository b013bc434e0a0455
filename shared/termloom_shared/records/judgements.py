"""The judgement log's tables. Changes and conflicts are the truth, and the rest follows from them."""

from enum import StrEnum
from typing import Any, ClassVar, Self

from sqlalchemy import ColumnElement, ForeignKey, Index, exists, func, or_, select
from sqlalchemy.orm import Mapped, MappedColumn, Session, mapped_column

from termloom_shared.plain import Json
from termloom_shared.records.base import Identified, Record, new_id, reference


class LogOwner(Identified):
    """What people judge: a set, a relation, a thesaurus or a glossary."""

    noun: ClassVar[str]

    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    name: Mapped[str]
    version: Mapped[int] = mapped_column(default=0)  # Rises with every change, undo and redo.

    @classmethod
    def named(cls, session: Session, corpus_id: str, name: str) -> Self | None:
        return session.scalar(select(cls).where(cls.corpus_id == corpus_id, cls.name == name))


class JudgementLog(Record):
    """It has one owner, and goes when that does."""

    __tablename__ = "judgement_logs"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    set_id: Mapped[str | None] = reference("entity_sets.id", "CASCADE", unique=True)
    relation_id: Mapped[str | None] = reference("relations.id", "CASCADE", unique=True)
    thesaurus_id: Mapped[str | None] = reference("thesauri.id", "CASCADE", unique=True)
    glossary_id: Mapped[str | None] = reference("glossaries.id", unique=True)  # It goes with its corpus.
    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    counts: Mapped[Json | None]  # Of subjects, by verdict. None until the subjects have been worked out.


def _log_key() -> MappedColumn[Any]:
    return mapped_column(ForeignKey("judgement_logs.id", ondelete="CASCADE"), primary_key=True)


class ChangeKind(StrEnum):
    LIST = "list"  # The members that a POST or PUT gave. The next PUT replaces them.
    JUDGEMENT = "judgement"
    IMPORT = "import"
    GROWTH = "growth"
    TRANSLATION = "translation"


class Change(Record):
    """What one judge said in one call."""

    __tablename__ = "changes"
    __table_args__ = (Index(None, "log_id", "undone_in", "round"),)

    log_id: Mapped[str] = _log_key()
    number: Mapped[int] = mapped_column(primary_key=True)  # The owner's version that it made.
    kind: Mapped[str]
    judge: Mapped[str | None]
    round: Mapped[int | None]
    undone_in: Mapped[int | None]  # The version that took it back.
    redone_in: Mapped[int | None]
    created_at: Mapped[float]
    summary: Mapped[Json]  # What the history shows.
    # By subject: the fields to set, such as the verdict, or None to forget the subject.
    edits: Mapped[Json] = mapped_column(deferred=True)


class VerdictConflict(Record):
    """An edit that was held back, because someone else had judged its subject otherwise meanwhile."""

    __tablename__ = "conflicts"

    log_id: Mapped[str] = _log_key()
    id: Mapped[int] = mapped_column(primary_key=True)
    change: Mapped[int]
    subject: Mapped[str]
    edit: Mapped[Json | None]
    settled_in: Mapped[int | None]  # The number of the change that settled it.


class SubjectBucket(Record):
    """The current state of those of a log's subjects that have one hash."""

    __tablename__ = "subject_buckets"

    log_id: Mapped[str] = _log_key()
    number: Mapped[int] = mapped_column(primary_key=True)
    states: Mapped[list[Any]]  # Each is a position in lists, a subject and its state.
    judgements: Mapped[Json]  # By subject, those that stand: an undo need read no other change.
    children: Mapped[Json]  # By subject, those that name it as their `parent`, as aliases do their label.


def log_of(owner: LogOwner) -> ColumnElement[bool]:
    return getattr(JudgementLog, f"{owner.noun}_id") == owner.id


def _change_exists(number: Any, undone: bool = False) -> ColumnElement[bool]:
    state = Change.undone_in.is_not(None) if undone else Change.undone_in.is_(None)
    return exists().where(Change.log_id == VerdictConflict.log_id, Change.number == number, state)


# Undoing a change withdraws its conflicts, and reopens those that it settled.
IS_OPEN = _change_exists(VerdictConflict.change) & or_(
    VerdictConflict.settled_in.is_(None), _change_exists(VerdictConflict.settled_in, undone=True)
)
_OPEN_CONFLICTS = select(func.count()).select_from(VerdictConflict).join(JudgementLog).where(IS_OPEN)


def count_conflicts(session: Session, owner: LogOwner) -> int:
    return session.execute(_OPEN_CONFLICTS.where(log_of(owner))).scalar_one()
