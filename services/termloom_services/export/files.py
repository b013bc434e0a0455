"""An export, ready to be sent."""

import io
import zipfile
from collections.abc import Iterable, Mapping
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


def zipped(files: Mapping[str, bytes | bytearray]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)  # Undated, to be comparable.
            member.external_attr = 0o644 << 16
            members.writestr(member, bytes(content), zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def table_export(rows: Rows, columns: pa.Schema, format: str) -> Export:
    if format == "csv":
        return Export(csv_chunks(rows, columns.names), "text/csv", "csv")
    if format == "parquet":
        return Export(parquet_chunks(rows, columns), "application/vnd.apache.parquet", "parquet")
    return Export(jsonl_chunks(rows), "application/x-ndjson", "jsonl")
