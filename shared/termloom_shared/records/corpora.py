from collections.abc import Iterable
from enum import StrEnum
from secrets import token_hex
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint, bindparam, select, text, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.errors import Conflict
from termloom_shared.plain import Json
from termloom_shared.records.base import Derived, Identified, Record, reference

_IS_PART = text("part_of IS NOT NULL")


def mask_rules(kinds: Iterable[str], patterns: Iterable[str]) -> set[str]:
    return {*kinds, *(f"pattern:{pattern}" for pattern in patterns)}


class CorpusRecord(Identified, Record):
    __tablename__ = "corpora"
    __table_args__ = (UniqueConstraint("workspace", "name"),)

    workspace: Mapped[str]
    name: Mapped[str | None]  # None once deleted, until cleanup has freed its files.
    language: Mapped[str | None]
    analyzer: Mapped[str | None]
    analyzer_pin: Mapped[Json | None]
    stop_words: Mapped[list[Any]] = mapped_column(default=list)
    mask: Mapped[list[Any]] = mapped_column(default=list)
    mask_patterns: Mapped[list[Any]] = mapped_column(default=list)
    mask_key: Mapped[str] = mapped_column(default=token_hex)  # For writers only; see Mask.id.
    # Those of its `masks` that every stored document has been through.
    applied_masks: Mapped[list[Any]] = mapped_column(default=list)
    reading: Mapped[Json] = mapped_column(default=dict)  # How the last mirroring upload read its files.
    stamp: Mapped[str | None]  # The last upload's mark of its files, until the documents change again.
    # Counts changes to the documents. A model built from an earlier revision is out of date.
    revision: Mapped[int] = mapped_column(default=0)
    # The last revision that deleted or replaced a document.
    purge_revision: Mapped[int] = mapped_column(default=0)
    # The shards, the current model and the judgements hold nothing that was deleted up to this revision.
    purged_revision: Mapped[int] = mapped_column(default=0)
    models_published: Mapped[int] = mapped_column(default=0)
    synonyms_version: Mapped[int] = mapped_column(default=0)  # Of what people have merged or kept apart.
    parse_budget: Mapped[int | None] = mapped_column(BigInteger)  # The last build's, for a refresh.

    @property
    def masks(self) -> set[str]:
        return mask_rules(self.mask, self.mask_patterns)

    @property
    def is_masked(self) -> bool:
        return self.masks <= set(self.applied_masks)


class Tombstone(Record):
    """The documents that one revision deleted or replaced, for as long as anything older is stored."""

    __tablename__ = "tombstones"

    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True)
    revision: Mapped[int] = mapped_column(primary_key=True)
    documents: Mapped[list[Any]]


class ShardState(StrEnum):
    STAGED = "staged"  # Its upload has not finished.
    LIVE = "live"
    RETIRED = "retired"  # Rewritten, and kept only for older models.


class Shard(Identified, Record):
    """A run of documents that is stored and analysed together."""

    __tablename__ = "shards"

    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    position: Mapped[int]
    state: Mapped[str]
    rows: Mapped[int]
    live_rows: Mapped[int]
    characters: Mapped[int] = mapped_column(BigInteger)
    documents_id: Mapped[str] = reference("artifacts.id")
    tokens_id: Mapped[str | None] = reference("artifacts.id")
    languages: Mapped[Json | None]  # How many of its documents are in each, once counted.


class ShardLayers(Record):
    __tablename__ = "shard_layers"

    shard_id: Mapped[str] = mapped_column(ForeignKey("shards.id", ondelete="CASCADE"), primary_key=True)
    artifact_id: Mapped[str] = reference("artifacts.id", primary_key=True)


class DocumentEntry(Record):
    """Where a document is stored. Deleting or replacing the document removes its entry."""

    __tablename__ = "documents"
    __table_args__ = (
        Index(None, "id", postgresql_using="hash"),  # The longest ids do not fit into a B-tree of PostgreSQL.
        Index(None, "sent_as", "batch"),
        Index(None, "part_of", sqlite_where=_IS_PART, postgresql_where=_IS_PART),
        {"sqlite_with_rowid": False},
    )

    shard_id: Mapped[str] = mapped_column(ForeignKey("shards.id", ondelete="CASCADE"), primary_key=True)
    row: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    digest: Mapped[int] = mapped_column(BigInteger)
    # Its place in the corpus's order, which outlasts the rewriting of its shard; see `serial_of`.
    serial: Mapped[int] = mapped_column(BigInteger, default=0)
    # As in `Document`. One that was put by itself has no file.
    file: Mapped[str]
    sent_as: Mapped[str] = mapped_column(default="")
    batch: Mapped[int] = mapped_column(BigInteger, default=0)
    part_of: Mapped[str | None]


def serial_of(position: int, row: int) -> int:
    """By where a document is first stored. Joined shards take the last one's position, to keep that order."""
    return position << 32 | row


class CorpusModel(Identified, Derived, Record):
    __tablename__ = "models"

    corpus_id: Mapped[str] = reference("corpora.id", "CASCADE")
    number: Mapped[int | None]  # None until published.
    preliminary: Mapped[bool]
    withdrawn: Mapped[bool] = mapped_column(default=False)  # It holds deleted text, and nothing replaces it.
    revision: Mapped[int]
    settings: Mapped[Json]
    summary: Mapped[Json]
    text_id: Mapped[str] = reference("artifacts.id")


class ModelShard(Record):
    __tablename__ = "model_shards"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), primary_key=True)
    shard_id: Mapped[str] = reference("shards.id", primary_key=True)


class ModelPiece(Record):
    """An artifact that the model's catalog, which is its `text_id`, names."""

    __tablename__ = "model_pieces"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), primary_key=True)
    artifact_id: Mapped[str] = reference("artifacts.id", primary_key=True)


IS_SERVED = CorpusModel.number.is_not(None) & ~CorpusModel.withdrawn
_CURRENT_MODEL = (
    select(CorpusModel)
    .where(CorpusModel.corpus_id == bindparam("corpus"), IS_SERVED)
    .order_by(CorpusModel.preliminary, CorpusModel.number.desc())
    .limit(1)
)


def inputs_moved(session: Session, corpus_id: str, retry: bool = True) -> None:
    """Has this transaction start the refreshes that the corpus now needs; with `retry`, failed ones too."""
    moved = session.info.setdefault("moved", {})
    moved[corpus_id] = retry or moved.get(corpus_id, False)


def synonyms_moved(session: Session, corpus_id: str) -> None:
    session.get_one(CorpusRecord, corpus_id).synonyms_version += 1


def current_model(session: Session, corpus_id: str, allow_preliminary: bool = False) -> CorpusModel | None:
    """The newest full model. A preliminary one serves only while there is none."""
    model = session.scalar(_CURRENT_MODEL, {"corpus": corpus_id})
    return model if model and (allow_preliminary or not model.preliminary) else None


def withdraw_models(session: Session, corpus_id: str) -> None:
    session.execute(update(CorpusModel).filter_by(corpus_id=corpus_id).values(withdrawn=True))


def require_model(session: Session, corpus: CorpusRecord, allow_preliminary: bool = False) -> CorpusModel:
    if model := current_model(session, corpus.id, allow_preliminary):
        return model
    raise no_model(corpus)


def no_model(corpus: CorpusRecord) -> Conflict:
    return Conflict(
        "no_model",
        f"Corpus {corpus.name} has no model yet. Add documents, run a build, and wait for it.",
    )


def model_label(session: Session, model: CorpusModel) -> Json:
    """How a result names the model that it came from."""
    newest = current_model(session, model.corpus_id)
    newer = newest.number if newest and newest.id != model.id and model.number else None
    return {"number": model.number, "preliminary": model.preliminary, "newer": newer}


def live_shards(session: Session, corpus_id: str) -> list[Shard]:
    live = select(Shard).where(Shard.corpus_id == corpus_id, Shard.state == ShardState.LIVE)
    return list(session.scalars(live.order_by(Shard.position)))
