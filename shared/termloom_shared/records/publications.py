"""What earlier exports held, so that the next one can keep their ids and say what has changed."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from termloom_shared.plain import Json
from termloom_shared.records.base import Record


class ConceptIds(Record):
    """The ids that a corpus's concepts were published under, by the hashes of their names."""

    __tablename__ = "concept_ids"

    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True)
    by_label: Mapped[Json]
    by_name: Mapped[Json]


class RuleExport(Record):
    """A thesaurus's last file for a search engine. A rule is a pair of terms."""

    __tablename__ = "rule_exports"

    thesaurus_id: Mapped[str] = mapped_column(ForeignKey("thesauri.id", ondelete="CASCADE"), primary_key=True)
    selection: Mapped[str] = mapped_column(primary_key=True)  # Files of other options have a row each.
    rules: Mapped[list[Any]]
    added: Mapped[list[Any]]  # Since the file before it.
    removed: Mapped[list[Any]]
    exported_at: Mapped[float]
    compared_with: Mapped[float | None]  # When the file before it was exported.
