from collections.abc import Sequence

from sqlalchemy import UniqueConstraint, bindparam, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.plain import Json
from termloom_shared.records.base import Derived, Identified, Record, reference


class Artifact(Identified, Derived, Record):
    """An immutable folder in the object store."""

    __tablename__ = "artifacts"
    __table_args__ = (UniqueConstraint("corpus_id", "recipe"),)

    corpus_id: Mapped[str | None] = reference("corpora.id")  # None for an analyzer's model.
    kind: Mapped[str] = mapped_column(index=True)
    recipe: Mapped[str]
    prefix: Mapped[str]
    files: Mapped[Json]  # Relative path to [size, checksum].
    # Kept for as long as this job is unfinished, and for as long as the artifact it derives from is kept.
    job_id: Mapped[str | None]
    source_id: Mapped[str | None] = reference("artifacts.id", "SET NULL")


class Garbage(Record):
    """A prefix whose files are to be deleted: an artifact no longer needed, or one not yet published."""

    __tablename__ = "garbage"

    prefix: Mapped[str] = mapped_column(primary_key=True)
    not_before: Mapped[float]
    job_id: Mapped[str | None]  # Its writer; once that has ended there is no need to wait.


class Hold(Identified, Record):
    """Keeps a corpus's garbage in the store while an archive of it is being written."""

    __tablename__ = "holds"

    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    until: Mapped[float]


_RECIPES_AT_ONCE = 5000
_OF_RECIPE = select(Artifact).where(Artifact.recipe == bindparam("recipe"))
_OF_CORPUS = _OF_RECIPE.where(Artifact.corpus_id == bindparam("corpus"))
_OF_NO_CORPUS = _OF_RECIPE.where(Artifact.corpus_id.is_(None))


def find_artifact(session: Session, corpus_id: str | None, recipe: str) -> Artifact | None:
    return session.scalar(
        _OF_NO_CORPUS if corpus_id is None else _OF_CORPUS, {"corpus": corpus_id, "recipe": recipe}
    )


def find_artifacts(session: Session, corpus_id: str, recipes: Sequence[str]) -> dict[str, Artifact]:
    """Those that exist, by recipe."""
    found: dict[str, Artifact] = {}
    for first in range(0, len(recipes), _RECIPES_AT_ONCE):
        wanted = Artifact.recipe.in_(recipes[first : first + _RECIPES_AT_ONCE])
        found |= {
            one.recipe: one
            for one in session.scalars(select(Artifact).filter_by(corpus_id=corpus_id).where(wanted))
        }
    return found
