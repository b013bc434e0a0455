from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.errors import Conflict, NotFound
from termloom_shared.plain import Json
from termloom_shared.records.base import Record, reference
from termloom_shared.records.corpora import CorpusModel, current_model
from termloom_shared.records.judgements import count_conflicts
from termloom_shared.records.resources import VECTORS, WORD_LIST
from termloom_shared.records.results import RefreshedResult


class ThesaurusRecord(RefreshedResult, Record):
    """It is read without its model, so it outlasts an import that leaves that behind."""

    __tablename__ = "thesauri"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)
    noun = "thesaurus"
    _artifacts = ("artifact_id",)

    options: Mapped[Json]
    artifact_id: Mapped[str | None] = reference("artifacts.id")
    model_number: Mapped[int | None]  # None if it comes from uploaded vectors alone.
    updated_at: Mapped[float]

    @staticmethod
    def resources(options: Json) -> list[tuple[str, str]]:
        """The kind and the name of each upload that the options name."""
        vectors = [(VECTORS, options["vectors"])] if "vectors" in options else []
        return [*vectors, *((WORD_LIST, name) for name in options.get("word_lists", ()))]

    @property
    def needs_model(self) -> bool:
        return "vectors" not in self.options

    def made(self, versions: Json | None, model: CorpusModel | None, problem: Json | None = None) -> None:
        super().made(versions, model, problem)
        self.model_number = model.number if model else None


class ThesaurusSource(Record):
    """A word list or vectors that a thesaurus was made with. It goes on using them once they are deleted."""

    __tablename__ = "thesaurus_sources"

    thesaurus_id: Mapped[str] = mapped_column(ForeignKey("thesauri.id", ondelete="CASCADE"), primary_key=True)
    resource: Mapped[str] = mapped_column(primary_key=True)  # KIND:NAME
    artifact_id: Mapped[str] = reference("artifacts.id")


def generated_artifact(record: ThesaurusRecord) -> str:
    if record.artifact_id:
        return record.artifact_id
    cause = (record.error or {}).get("detail")
    detail = f"Thesaurus {record.name} has no entries. {cause} It follows as soon as that is mended."
    raise Conflict("thesaurus_withdrawn", detail)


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
