"""Checks that an artifact's files are what `tables.load` can map without harm."""

import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import orjson
import psutil
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.arrays import tables
from termloom_services.corpus.documents import DocumentTable
from termloom_shared.errors import LimitExceeded
from termloom_shared.plain import Json
from termloom_shared.settings import MIB, Settings
from termloom_worker.restoring import invalid

_LARGEST_MANIFEST = 64 * MIB
_MAPPING_BYTES = 256 * MIB


def check_folder(folder: Path) -> None:
    if not (folder / tables.MANIFEST).is_file():
        raise invalid(f"artifact {folder.name} is missing")
    for path in filter(Path.is_file, folder.rglob("*")):
        try:
            _CHECKS[path.suffix](path)
        except (KeyError, TypeError, ValueError, EOFError, OSError, pa.ArrowException) as error:
            raise invalid(f"{path.relative_to(folder.parent)} cannot be read") from error


def check_documents(folder: Path, shard: Json, settings: Settings) -> None:
    try:
        table = tables.load(DocumentTable, folder).table
        lengths = pc.utf8_length(table["text"])
        whole = table.schema == DOCUMENT_COLUMNS and not any(
            table[name].null_count for name in ("id", "text", "meta")
        )
    except (KeyError, TypeError, AttributeError, FileNotFoundError, pa.ArrowException) as error:
        raise invalid(f"artifact {folder.name} holds no documents") from error
    if not whole or not 0 < len(table) == shard["rows"] >= shard["live_rows"]:
        raise invalid(f"artifact {folder.name} does not fit its shard")
    if pc.max(lengths).as_py() > settings.max_document_characters:
        raise LimitExceeded(
            "document_too_long",
            f"A document has over {settings.max_document_characters:,} characters. "
            "Raise TERMLOOM_MAX_DOCUMENT_CHARACTERS.",
        )
    shard["characters"] = pc.sum(lengths).as_py()


def _check_manifest(path: Path) -> None:
    if path.stat().st_size > _LARGEST_MANIFEST:
        raise ValueError
    # Fields' names become paths.
    if not all(map(str.isidentifier, orjson.loads(path.read_bytes())["fields"])):
        raise ValueError


def _check_array(path: Path) -> None:
    if not isinstance(np.load(path, mmap_mode="r", allow_pickle=False), np.ndarray):
        raise ValueError


def _check_arrow(path: Path) -> None:
    """Ours are mapped as they are. One that takes memory to read is compressed, and may be of any size."""
    pool = pa.system_memory_pool()
    before = pool.bytes_allocated()
    with _little_memory():
        options = pa.ipc.IpcReadOptions(use_threads=False)
        table = pa.ipc.open_file(pa.memory_map(str(path)), options=options, memory_pool=pool).read_all()
    if pool.bytes_allocated() - before > MIB or len(table) > 8 * path.stat().st_size:
        raise ValueError
    table.validate(full=True)


@contextmanager
def _little_memory() -> Iterator[None]:
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    used = getattr(psutil.Process().memory_info(), "data", 0)
    if used and limits[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (used + _MAPPING_BYTES, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)


_CHECKS = {".json": _check_manifest, ".npy": _check_array, ".arrow": _check_arrow}
