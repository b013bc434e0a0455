"""Which rows belong to a corpus. It follows from the foreign keys, so a new table needs no change here."""

from sqlalchemy import Column, ColumnElement, Table, select

from termloom_shared.records.base import Record


def target_of(column: Column) -> Table | None:
    return next((key.column.table for key in column.foreign_keys), None)


def owner_of(table: Table) -> tuple[Column, Table] | None:
    """The reference through which a row belongs to a corpus, and the table that it refers to."""
    if "corpus_id" in table.c:
        return table.c.corpus_id, Record.metadata.tables["corpora"]
    for column in table.c:
        for key in column.foreign_keys:
            if key.ondelete == "CASCADE" and owner_of(key.column.table):
                return column, key.column.table
    return None


def owned_by(
    corpus_id: str, table: Table, only: dict[Table, ColumnElement[bool]] | None = None
) -> ColumnElement[bool]:
    """`only` narrows tables down, and with them the rows that belong to theirs."""
    column, parent = OWNERS[table]
    if parent in OWNERS:
        return column.in_(select(parent.c.id).where(owned_by(corpus_id, parent, only)))
    return (column == corpus_id) & (only or {}).get(table, True)


# Each table comes after those that it refers to.
OWNERS = {table: owner for table in Record.metadata.sorted_tables if (owner := owner_of(table))}
