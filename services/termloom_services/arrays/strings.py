"""Arrow arrays of strings, asked as numpy would be."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from termloom_services.arrays.ranges import offsets_of
from termloom_shared.spelling import fold

_FEW_VALUES, _FEW_BYTES = 1_500, 30_000


def strings(values: Iterable[str]) -> pa.Array:
    return pa.array(values, pa.large_string())


def regex_mask(values: pa.Array, pattern: str) -> np.ndarray:
    """The pattern is RE2's. Arrow compiles it on every call, which takes 1 ms for a Unicode class."""
    if len(values) <= _FEW_VALUES and values.nbytes <= _FEW_BYTES and (compiled := _portable(pattern)):
        listed = values.to_pylist()
        if not values.null_count and "\n" not in "".join(listed):
            return np.array([compiled.search(one) is not None for one in listed], bool)
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


@lru_cache(maxsize=512)
def _portable(pattern: str) -> regex.Pattern | None:
    """A pattern with Unicode classes, if it means the same to `regex` as to RE2 within a line."""
    rest = regex.sub(r"\\[pP](?:\{\w+\}|\w)|\\\W|\(\?:", "", pattern)
    is_portable = "\\p" in pattern.lower() and not regex.search(r"\\|\(\?|\[:", rest)
    return regex.compile(pattern) if is_portable else None


def among(values: pa.Array, wanted: Iterable[str]) -> np.ndarray:
    return pc.is_in(values, strings(wanted)).to_numpy(zero_copy_only=False)


def take_chunked(values: Any, rows: np.ndarray) -> Any:
    """`take` for a column or table. Arrow would first join all its chunks."""
    chunks = values.to_batches() if isinstance(values, pa.Table) else getattr(values, "chunks", ())
    if len(chunks) < 2:
        return (chunks[0] if isinstance(values, pa.ChunkedArray) and chunks else values).take(rows)
    starts, rows = offsets_of(np.array([len(chunk) for chunk in chunks])), np.asarray(rows, np.int64)
    order = np.argsort(rows, kind="stable")
    ordered = rows[order]
    bounds = np.searchsorted(ordered, starts)
    used = np.flatnonzero(np.diff(bounds)).tolist() or [0]
    parts = [chunks[at].take(ordered[bounds[at] : bounds[at + 1]] - starts[at]) for at in used]
    joined = pa.Table.from_batches(parts) if isinstance(values, pa.Table) else pa.concat_arrays(parts)
    return joined.take(np.argsort(order))


def encode(values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct values, and each value's index among them."""
    encoded = values.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def unify(tables: Sequence[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """One table of strings for several, and where each one's entries went."""
    distinct, index = encode(pa.concat_arrays([strings([]), *tables]))
    bounds = offsets_of(np.array([len(table) for table in tables], int))
    return distinct, [index[bounds[i] : bounds[i + 1]] for i in range(len(tables))]


def compact(table: pa.Array, index: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """Drops the entries that `index` does not use."""
    used = np.zeros(len(table), bool)
    used[index] = True
    return table.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[index]


def positions(words: pa.Array | list[str], among: pa.Array) -> np.ndarray:
    """Where each word first stands in `among`, or -1."""
    found = pc.index_in(pa.array(words, among.type), value_set=among)
    return found.fill_null(-1).to_numpy().astype(np.int64)


def fold_all(values: pa.Array, *, dotless_i: bool = False) -> pa.Array:
    """`fold` of each string. Most are plain ASCII, which only needs its capitals lowered."""
    others = regex_mask(values, "[^ -~]|`|  |^ | $" + "|I" * dotless_i)
    folded = [fold(one, dotless_i=dotless_i) for one in values.filter(others).to_pylist()]
    return pc.replace_with_mask(pc.ascii_lower(values), others, pa.array(folded, values.type))


def substrings(text: str, start: np.ndarray, end: np.ndarray) -> pa.Array:
    """The text's characters in ranges that are in order and do not overlap."""
    data = text.encode("utf-8", "replace")
    bounds = np.append(np.column_stack([start, end]), len(text)).astype(np.int64)
    if len(data) > len(text):
        bounds = np.flatnonzero(np.frombuffer(data + b" ", np.uint8) & 0xC0 != 0x80)[bounds]
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    with_gaps = pa.Array.from_buffers(pa.large_string(), 2 * len(start), buffers)
    return with_gaps.take(np.arange(0, len(with_gaps), 2))
