from sqlalchemy import UniqueConstraint, select
from sqlalchemy.orm import Mapped, Session

from termloom_shared.records.base import Record, new_id, reference
from termloom_shared.records.results import RefreshedResult


class GlossaryRecord(RefreshedResult, Record):
    """A corpus's one glossary. Its result is its ranked concepts in the current model."""

    __tablename__ = "glossaries"
    __table_args__ = (UniqueConstraint("corpus_id"),)
    noun = "glossary"
    _artifacts = ("artifact_id",)

    artifact_id: Mapped[str | None] = reference("artifacts.id")

    @classmethod
    def lane_for(cls, name: str) -> str:
        return cls.noun


def glossary_of(session: Session, corpus_id: str) -> GlossaryRecord:
    """One that nobody has used yet is not in the session."""
    stored = session.scalar(select(GlossaryRecord).filter_by(corpus_id=corpus_id))
    return stored or GlossaryRecord(id=new_id(), corpus_id=corpus_id, name=GlossaryRecord.noun, version=0)
