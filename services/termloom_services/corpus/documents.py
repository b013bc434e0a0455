"""Stored documents, as shards hold them and as users get them back."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa

from termloom_shared import exact_json
from termloom_shared.plain import Json


@dataclass(frozen=True)
class DocumentTable:
    """A shard's documents, in the columns of `DOCUMENT_COLUMNS`."""

    table: pa.Table


def document_rows(table: pa.Table, read_meta: Callable[[str], object] = exact_json.loads) -> list[Json]:
    """With `orjson.Fragment`, the meta of rows that are only written out is never parsed."""
    columns = (table[name].to_pylist() for name in ("id", "text", "meta"))
    return [
        {"id": id, "text": text, "meta": read_meta(meta)} for id, text, meta in zip(*columns, strict=True)
    ]
