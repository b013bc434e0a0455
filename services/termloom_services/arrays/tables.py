"""Stores a dataclass of arrays as a folder of npy and Arrow files, and maps it back into memory."""

import dataclasses
import json
import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa

from termloom_shared.errors import Conflict
from termloom_shared.plain import FORMAT_VERSION

T = TypeVar("T")

MANIFEST = "manifest.json"
_CSR_ARRAYS = ("data", "indices", "indptr")
_field_types: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def save(record: Any, folder: Path) -> None:
    """Fields may be numpy arrays, CSR matrices, Arrow arrays or tables, JSON values or such dataclasses."""
    folder.mkdir(parents=True, exist_ok=True)
    fields = {
        f.name: _save_field(getattr(record, f.name), folder / f.name) for f in dataclasses.fields(record)
    }
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT_VERSION, "fields": fields}), "utf-8")


def load(kind: type[T], folder: Path) -> T:
    """Arrays come back read-only and memory-mapped."""
    manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
    if manifest["format"] > FORMAT_VERSION:
        raise Conflict(
            "newer_format",
            f"The stored data has format {manifest['format']} and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Termloom.",
        )
    hints = _field_types(kind)
    fields = manifest["fields"].items()
    return kind(**{name: _load_field(entry, folder / name, hints[name]) for name, entry in fields})


def load_value(name: str, folder: Path) -> Any:
    """One field that holds JSON, whatever the layout of the others."""
    return json.loads((folder / MANIFEST).read_text("utf-8"))["fields"][name]["value"]


def _save_field(value: Any, path: Path) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        np.save(path.with_suffix(".npy"), value, allow_pickle=False)
        return {"kind": "array"}
    if isinstance(value, pa.Table):
        _write_arrow(value, path)
        return {"kind": "table"}
    if isinstance(value, pa.Array | pa.ChunkedArray):
        _write_arrow(pa.table({"values": value}), path)
        return {"kind": "column"}
    if getattr(value, "format", None) == "csr":
        for name in _CSR_ARRAYS:
            np.save(path.with_suffix(f".{name}.npy"), getattr(value, name))
        return {"kind": "csr", "shape": [int(size) for size in value.shape]}
    if dataclasses.is_dataclass(value):
        save(value, path)
        return {"kind": "record"}
    return {"kind": "json", "value": value}


def _load_field(entry: dict[str, Any], path: Path, hint: Any) -> Any:
    match entry["kind"]:
        case "array":
            return _map_array(path.with_suffix(".npy"))
        case "table":
            return _map_arrow(path)
        case "column":
            column = _map_arrow(path)["values"]
            return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        case "csr":
            from scipy.sparse import csr_array  # Slow to import, and the API never needs it.

            arrays = tuple(_map_array(path.with_suffix(f".{name}.npy")) for name in _CSR_ARRAYS)
            return csr_array(arrays, shape=tuple(entry["shape"]))
        case "record":
            return load(hint, path)
    return entry["value"]


def _write_arrow(table: pa.Table, path: Path) -> None:
    with pa.ipc.new_file(str(path.with_suffix(".arrow")), table.schema) as writer:
        writer.write_table(table.combine_chunks())


def _map_arrow(path: Path) -> pa.Table:
    return pa.ipc.open_file(_mapped(path.with_suffix(".arrow"))).read_all()


def _map_array(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
        values = np.frombuffer(memoryview(_mapped(path)).toreadonly(), dtype, math.prod(shape), file.tell())
    return values.reshape(shape, order="F" if by_column else "C")


def _mapped(path: Path) -> pa.Buffer:
    """Unlike numpy's, the mapping holds no file descriptor. A large model has thousands of files."""
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()
