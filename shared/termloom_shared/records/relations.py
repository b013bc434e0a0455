from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.errors import Conflict, NotFound
from termloom_shared.plain import Json
from termloom_shared.records.base import Derived, Record, reference
from termloom_shared.records.corpora import CorpusModel, model_label
from termloom_shared.records.judgements import LogOwner, count_conflicts


class RelationRecord(LogOwner, Derived, Record):
    """Its definition and judgements are the truth. Every build works out the rest again."""

    __tablename__ = "relations"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)
    noun = "relation"

    definition: Mapped[Json]
    model_id: Mapped[str | None] = reference("models.id")
    candidates_id: Mapped[str | None] = reference("artifacts.id")
    outcome_id: Mapped[str | None] = reference("artifacts.id")
    summary: Mapped[Json] = mapped_column(default=dict)
    error: Mapped[Json | None]  # Why the last build could not update it.

    @property
    def is_outdated(self) -> bool:
        return self.outcome_id is not None and super().is_outdated


def relation_lane(name: str) -> str:
    return f"relation-{name}"


def find_relation(session: Session, corpus_id: str, name: str) -> RelationRecord:
    if relation := RelationRecord.named(session, corpus_id, name):
        return relation
    raise NotFound(
        "relation_not_found", f"There is no relation named {name!r}. Check the name, or create it first."
    )


def refuse_existing_relation(session: Session, corpus_id: str, name: str) -> None:
    if RelationRecord.named(session, corpus_id, name):
        detail = f"A relation named {name!r} exists. Choose another name, or regenerate it with PUT."
        raise Conflict("relation_exists", detail)


def learned_artifacts(relation: RelationRecord) -> tuple[str, str]:
    """The ids of its candidates and of its outcome."""
    if relation.candidates_id and relation.outcome_id:
        return relation.candidates_id, relation.outcome_id
    cause = relation.error["detail"] if relation.error else "It has not been learned on this corpus yet."
    detail = f"Relation {relation.name} has no results. {cause} Regenerate it with PUT, or run a build."
    raise Conflict("relation_not_learned", detail)


def describe_relation(session: Session, relation: RelationRecord) -> Json:
    model = session.get(CorpusModel, relation.model_id) if relation.model_id else None
    return {
        **relation.definition,
        **relation.summary,
        "name": relation.name,
        "version": relation.version,
        "conflicts": count_conflicts(session, relation),
        "error": relation.error,
        "model": model_label(session, model) if model else None,
        "created_at": relation.created_at,
    }
