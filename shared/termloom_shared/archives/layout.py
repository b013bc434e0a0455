"""What an archive holds. It follows from the foreign keys, so a new table is covered without a change here."""

from sqlalchemy import Column, Table

from termloom_shared.records.base import Record

HEADER = "termloom.json"

TABLES = Record.metadata.tables
CORPORA, ARTIFACTS, MODELS, SHARDS, DOCUMENTS = (
    TABLES[name] for name in ("corpora", "artifacts", "models", "shards", "documents")
)
# They belong to a corpus, but describe this server's work on it.
_TRANSIENT = ("jobs", "holds")


def rows_file(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def artifact_folder(artifact_id: str) -> str:
    return f"artifacts/{artifact_id}"


def target_of(column: Column) -> Table | None:
    return next((key.column.table for key in column.foreign_keys), None)


def owner_column(table: Table) -> Column | None:
    """The reference through which a row goes when its corpus does."""
    cascading = (
        column for column in table.c if any(key.ondelete == "CASCADE" for key in column.foreign_keys)
    )
    return next((column for column in cascading if _is_owned(target_of(column))), None)


def _is_owned(table: Table | None) -> bool:
    if table is None or table.name in _TRANSIENT:
        return False
    return table is CORPORA or owner_column(table) is not None


# Each after those that it refers to. The corpus itself is in the header.
CONTENTS = [table for table in Record.metadata.sorted_tables if table is not CORPORA and _is_owned(table)]
