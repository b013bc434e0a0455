"""Stored documents, as shards hold them and as users get them back."""

from dataclasses import dataclass

import pyarrow as pa

from termloom_shared import exact_json
from termloom_shared.plain import Json


@dataclass(frozen=True)
class DocumentTable:
    """A shard's documents, in the columns of `DOCUMENT_COLUMNS`."""

    table: pa.Table


def document_rows(table: pa.Table) -> list[Json]:
    rows = table.select(["id", "text", "meta"]).to_pylist()
    return [{**row, "meta": exact_json.loads(row["meta"])} for row in rows]
