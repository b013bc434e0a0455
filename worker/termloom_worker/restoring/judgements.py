"""Turns an archive's judgements into logs of this release."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
from sqlalchemy import update
from sqlalchemy.orm import Session

from termloom_shared.judgements.format_1 import OLD_TABLES, convert
from termloom_shared.judgements.rebuilding import rebuild_logs
from termloom_shared.plain import Json
from termloom_shared.records.judgements import Change, JudgementLog
from termloom_worker.restoring import invalid


def convert_old_tables(folder: Path) -> None:
    """Adds the rows that the tables of format 1 stand for, which are then checked like any others."""

    def path(table: str) -> Path:
        return folder / f"tables/{table}.jsonl"

    def read(table: str) -> list[Json]:
        return list(map(orjson.loads, path(table).read_bytes().splitlines())) if path(table).exists() else []

    def append(table: str, rows: list[Json]) -> None:
        with path(table).open("ab") as file:
            file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)

    for table, (owners_table, column, _) in OLD_TABLES.items():
        with _refusing_damage():
            by_owner = defaultdict(list)
            for row in read(table):
                by_owner[row[column]].append(row)
            owners = {row["id"]: row for row in read(owners_table)} if by_owner else {}
            for owner_id, rows in by_owner.items():
                if owner_id not in owners:
                    raise invalid(f"{table}.{column} refers to something outside it")
                log, changes = convert(table, owners[owner_id], rows)
                append(JudgementLog.__tablename__, [log])
                append(Change.__tablename__, changes)


def restore_subjects(session: Session, corpus_id: str) -> None:
    """An archive holds only the changes."""
    session.execute(update(JudgementLog).filter_by(corpus_id=corpus_id).values(counts=None))
    with _refusing_damage():
        rebuild_logs(session)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise invalid("its judgements cannot be read") from error
