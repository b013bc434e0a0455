from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.errors import NotFound
from termloom_shared.records.base import Record
from termloom_shared.records.judgements import LogOwner


class SetRecord(LogOwner, Record):
    """What it holds is in its judgement log."""

    __tablename__ = "entity_sets"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)
    noun = "set"

    description: Mapped[str] = mapped_column(default="")
    size: Mapped[int] = mapped_column(default=0)
    updated_at: Mapped[float]


def find_set(session: Session, corpus_id: str, name: str) -> SetRecord:
    if record := SetRecord.named(session, corpus_id, name):
        return record
    raise NotFound(
        "set_not_found", f"The corpus has no set named {name!r}. Check the name, or create it first."
    )
