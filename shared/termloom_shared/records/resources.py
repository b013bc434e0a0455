"""Vectors, word lists and vocabularies that users have uploaded to a corpus."""

from sqlalchemy import UniqueConstraint, select, update
from sqlalchemy.orm import Mapped, Session

from termloom_shared.errors import NotFound
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.base import Identified, Record, reference

VECTORS, WORD_LIST, VOCABULARY = "vectors", "word_list", "vocabulary"
MENTION_CODES = "mention_codes"  # A kind of artifact. Its recipe starts with its vocabulary's artifact's id.


class Resource(Identified, Record):
    __tablename__ = "resources"
    __table_args__ = (UniqueConstraint("corpus_id", "kind", "name"),)

    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    kind: Mapped[str]
    name: Mapped[str]
    artifact_id: Mapped[str] = reference("artifacts.id")
    summary: Mapped[Json]


def resource_named(session: Session, corpus_id: str, kind: str, name: str) -> Resource | None:
    return session.scalar(select(Resource).filter_by(corpus_id=corpus_id, kind=kind, name=name))


def find_resource(session: Session, corpus_id: str, kind: str, name: str) -> Resource:
    if record := resource_named(session, corpus_id, kind, name):
        return record
    raise NotFound(
        f"{kind}_not_found",
        f"The corpus has no {kind.replace('_', ' ')} named {name!r}. Check the name, or upload it.",
    )


def release_mention_codes(session: Session, corpus_id: str, prefix: str) -> None:
    """Lets cleanup take those whose recipes start so."""
    chosen = (
        Artifact.corpus_id == corpus_id,
        Artifact.kind == MENTION_CODES,
        Artifact.recipe.startswith(prefix),
    )
    session.execute(update(Artifact).where(*chosen).values(source_id=None))


def release_derived(session: Session, record: Resource) -> None:
    """Before it goes. An index does not say whose it is, so other vocabularies make theirs again."""
    if record.kind == VOCABULARY:
        release_mention_codes(session, record.corpus_id, record.artifact_id)
        indexes = update(Artifact).filter_by(corpus_id=record.corpus_id, kind="vocabulary index")
        session.execute(indexes.values(source_id=None))
