from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from termloom_shared.plain import Json
from termloom_shared.records.base import Identified, Record, reference


class EntitySet(Identified, Record):
    """What it holds follows from its changes."""

    __tablename__ = "entity_sets"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)

    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    version: Mapped[int] = mapped_column(default=0)  # Rises with every change, undo and redo.
    size: Mapped[int] = mapped_column(default=0)
    updated_at: Mapped[float]


class ChangeKind(StrEnum):
    LIST = "list"  # The members that a POST or PUT gave. The next PUT replaces them.
    JUDGEMENT = "judgement"
    IMPORT = "import"
    GROWTH = "growth"
    TRANSLATION = "translation"


class SetChange(Record):
    __tablename__ = "set_changes"

    set_id: Mapped[str] = mapped_column(ForeignKey("entity_sets.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # The version that it made.
    kind: Mapped[str]
    author: Mapped[str | None]
    round: Mapped[int | None]
    edits: Mapped[Json]  # By a term's folded text: the fields to set, or None to drop the term.
    undone_in: Mapped[int | None]  # The version that took it back.
    created_at: Mapped[float]
