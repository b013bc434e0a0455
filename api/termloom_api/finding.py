"""Finds what a request names, within its workspace."""

from typing import TypeVar

from flask import g
from marshmallow import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.context import backends
from termloom_services.arrays import tables
from termloom_services.parts import Part
from termloom_services.pieces import Pieces
from termloom_shared.errors import Conflict, InvalidInput, NotFound
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.schemas.common import name_field

T = TypeVar("T")


def checked_name(name: str) -> str:
    """For a name that a PUT takes from its path."""
    try:
        return name_field().deserialize(name)
    except ValidationError as error:
        raise InvalidInput("invalid_request", f"name: {error.messages[0]}") from error


def corpus_named(session: Session, name: str) -> CorpusRecord | None:
    return session.scalar(
        select(CorpusRecord).where(CorpusRecord.workspace == g.workspace, CorpusRecord.name == name)
    )


def find_corpus(session: Session, name: str) -> CorpusRecord:
    if corpus := corpus_named(session, name):
        return corpus
    raise NotFound(
        "corpus_not_found", f"There is no corpus named {name!r}. Check the name, or create it first."
    )


def load_artifact(kind: type[T], artifact: Artifact | str) -> T:
    """Memory-mapped from this host's cache. Call it outside transactions: it may download."""
    return backends().open(artifact, tables.load, kind)


def load_part(model: CorpusModel, part: Part[T]) -> T:
    """A part that every build makes."""
    if model.is_outdated:
        raise Conflict(
            "model_outdated", f"The model lacks the {part.name} that this release needs. Run a build."
        )
    return load_view(model.text_id, part)


def load_view(catalog: Artifact | str, part: Part[T]) -> T:
    return backends().open_catalog(catalog, Pieces.stored).checked().view(part.view)
