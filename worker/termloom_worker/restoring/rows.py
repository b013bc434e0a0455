"""Reads an archive's rows: checks them, and gives them ids of this server, so that none can point outside."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import orjson
from marshmallow import ValidationError
from sqlalchemy import JSON, Column, Table

from termloom_shared.archives.layout import (
    ARTIFACTS,
    CONTENTS,
    CORPORA,
    DOCUMENTS,
    MODELS,
    SHARDS,
    TABLES,
    rows_file,
)
from termloom_shared.errors import LimitExceeded
from termloom_shared.judgements.format_1 import OLD_TABLES
from termloom_shared.origins import inferred_origin
from termloom_shared.ownership import target_of
from termloom_shared.plain import Json
from termloom_shared.records.base import new_id
from termloom_shared.records.corpora import ShardState, serial_of
from termloom_shared.schemas.common import name_field
from termloom_shared.schemas.corpora import CorpusSettings
from termloom_shared.schemas.relations import RelationDefinition
from termloom_shared.schemas.thesauri import ThesaurusOptions
from termloom_shared.settings import MIB
from termloom_worker.restoring import invalid
from termloom_worker.restoring.judgements import convert_old_tables

_LONGEST_ENTRY = MIB
# What a build makes again. So it does with whatever else hangs on a model.
_DERIVED_TABLES = (MODELS, *(TABLES[name] for name in ("model_shards", "model_pieces", "shard_layers")))
_DERIVED_COLUMNS = (
    *("shards.tokens_id", "shards.languages", "corpora.analyzer_pin"),
    *("entity_sets.mentions_id", "entity_sets.made_from"),
    *("glossaries.artifact_id", "glossaries.made_from"),
)
# Stored settings that jobs act on get the checks of the request that first gave them.
_SETTINGS = {"relations.definition": RelationDefinition(), "thesauri.options": ThesaurusOptions()}
_NAME = name_field()


class ArchivedRows:
    """The database rows in an unpacked archive."""

    def __init__(self, folder: Path, corpus_id: str, keep_model: bool, max_bytes: int) -> None:
        self._folder, self._corpus_id, self._keep_model = folder, corpus_id, keep_model
        self._new_ids: dict[Table, dict[str, str]] = defaultdict(dict)
        known = {folder / rows_file(table) for table in (ARTIFACTS, *CONTENTS)}
        known |= {folder / f"tables/{name}.jsonl" for name in OLD_TABLES}
        if unknown := set(folder.glob("tables/*")) - known:
            raise invalid(f"it holds the unknown table {min(unknown).stem}")
        if (
            sum(path.stat().st_size for path in folder.glob("tables/*") if path.stem != DOCUMENTS.name)
            > max_bytes
        ):
            raise LimitExceeded(
                "archive_too_large",
                f"The archive's sets and judgements take over {max_bytes:,} bytes. "
                "Raise TERMLOOM_MAX_ARCHIVED_RECORD_BYTES.",
            )
        convert_old_tables(folder)
        # These keep the archive's ids for artifacts, which get theirs when they are stored.
        self.artifacts = {row["id"]: row for row in self._checked(ARTIFACTS, max_bytes)}
        self._new_ids[ARTIFACTS] = {artifact_id: artifact_id for artifact_id in self.artifacts}
        self.contents = {
            table: list(self._adopted(table, max_bytes))
            for table in CONTENTS
            if table is not DOCUMENTS and (keep_model or table not in _DERIVED_TABLES)
        }
        self._positions = {shard["id"]: shard["position"] for shard in self.contents[SHARDS]}

    def documents(self) -> Iterator[Json]:
        for row in self._adopted(DOCUMENTS, _LONGEST_ENTRY):
            position = self._positions[row["shard_id"]]
            if "serial" not in row:  # From 0.1.0.
                row |= inferred_origin(row["id"], row["file"])
                row |= {"serial": serial_of(position, row["row"]), "batch": position}
            yield row

    def corpus(self, archived: Json) -> Json:
        """The columns that move with a corpus."""
        row = self._without_derived(CORPORA, _checked_row(CORPORA, archived))
        if faults := CorpusSettings().validate(
            {name: row[name] for name in CorpusSettings().fields if name in row}
        ):
            raise invalid(f"the corpus's settings are not valid: {faults}")
        return {name: value for name, value in row.items() if name not in ("id", "workspace", "name")}

    def _checked(self, table: Table, longest: int) -> Iterator[Json]:
        path = self._folder / rows_file(table)
        if path.exists():  # An older release may not have had the table.
            with path.open("rb") as file:
                for line in iter(partial(file.readline, longest), b""):
                    try:
                        yield _checked_row(table, orjson.loads(line))
                    except orjson.JSONDecodeError as error:
                        raise invalid(f"a row of {table.name} is not JSON") from error

    def _adopted(self, table: Table, longest: int) -> Iterator[Json]:
        references = [
            (column.name, target) for column in table.c if (target := target_of(column)) is not None
        ]
        has_own_id = table.primary_key.columns.keys() == ["id"]
        for row in map(partial(self._without_derived, table), self._checked(table, longest)):
            if table is SHARDS and row["state"] != ShardState.LIVE and not self._keep_model:
                continue
            for name, target in references:
                if row.get(name) is not None:
                    row[name] = self._corpus_id if target is CORPORA else self._new_ids[target].get(row[name])
                    if row[name] is None:
                        raise invalid(f"{table.name}.{name} refers to something outside it")
            if has_own_id:
                row["id"] = self._new_ids[table].setdefault(row["id"], new_id())
            yield row

    def _without_derived(self, table: Table, row: Json) -> Json:
        if self._keep_model or table is DOCUMENTS:
            return row
        on_model = (MODELS, ARTIFACTS) if any(target_of(column) is MODELS for column in table.c) else ()
        derived = [
            column for column in table.c if str(column) in _DERIVED_COLUMNS or target_of(column) in on_model
        ]
        return row | dict.fromkeys(column.name for column in derived)


def _checked_row(table: Table, row: Any) -> Json:
    if not isinstance(row, dict) or not row.keys() <= set(table.c.keys()):
        raise invalid(f"a row of {table.name} has unknown columns")
    for column in table.c:
        has_default = column.default is not None and not column.primary_key
        if (column.name in row or not has_default) and not _fits(column, row.get(column.name)):
            raise invalid(f"{column} holds a value that it cannot")
    return row


def _fits(column: Column, value: Any) -> bool:
    if value is None:
        return bool(column.nullable)
    if isinstance(column.type, JSON):
        schema = _SETTINGS.get(str(column))
        return not schema.validate(_given(value)) if schema else isinstance(value, dict | list)
    kind = column.type.python_type
    if kind is str and isinstance(value, str):
        return "\0" not in value and (column.name != "name" or _is_name(value))
    if kind is int and type(value) is int:
        return -(2**63) <= value < 2**63
    return type(value) is kind or (kind is float and type(value) is int)


def _given(settings: Any) -> Any:
    return (
        {name: value for name, value in settings.items() if value is not None}
        if isinstance(settings, dict)
        else settings
    )


def _is_name(text: str) -> bool:
    try:
        return bool(_NAME.deserialize(text))
    except ValidationError:
        return False
