"""An export, ready to be sent."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from termloom_services.export.delimited import Rows, csv_chunks, jsonl_chunks, parquet_chunks


@dataclass(frozen=True)
class Export:
    """A file as a stream of chunks, and how many items its format could not hold."""

    chunks: Iterable[bytes]
    media_type: str
    suffix: str
    left_out: int = 0  # Entries that the format cannot hold.


def table_export(rows: Rows, columns: pa.Schema, format: str) -> Export:
    if format == "csv":
        return Export(csv_chunks(rows, columns.names), "text/csv", "csv")
    if format == "parquet":
        return Export(parquet_chunks(rows, columns), "application/vnd.apache.parquet", "parquet")
    return Export(jsonl_chunks(rows), "application/x-ndjson", "jsonl")
