from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, Session

from termloom_shared.errors import Conflict, NotFound
from termloom_shared.plain import Json
from termloom_shared.records.base import Record, reference
from termloom_shared.records.corpora import CorpusModel, model_label
from termloom_shared.records.judgements import count_conflicts
from termloom_shared.records.results import RefreshedResult

SET_SIDES = ("head_set", "tail_set")  # In a definition.


class RelationRecord(RefreshedResult, Record):
    __tablename__ = "relations"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)
    noun = "relation"
    _artifacts = ("candidates_id", "outcome_id")

    definition: Mapped[Json]
    model_id: Mapped[str | None] = reference("models.id")
    candidates_id: Mapped[str | None] = reference("artifacts.id")
    outcome_id: Mapped[str | None] = reference("artifacts.id")

    def made(self, versions: Json | None, model: CorpusModel | None, problem: Json | None = None) -> None:
        super().made(versions, model, problem)
        self.model_id = model.id if model else None


def sides_of(definition: Json) -> list[tuple[str | None, list[str]]]:
    return [(definition[f"{side}_set"], sorted(definition[f"{side}_types"])) for side in ("head", "tail")]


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
    # Its `error` may quote the corpus, and only there is deleted text left out.
    cause = (relation.error or {}).get("code")
    detail = f"Relation {relation.name} has no results: {cause}. Read it for its error, and mend that."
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
