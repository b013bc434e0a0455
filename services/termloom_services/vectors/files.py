"""Vector files: word2vec's text and binary formats, fastText's .vec and GloVe.

These formats end a key at the first space, so by convention an underscore stands for one.
"""

import codecs
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from gensim.models import KeyedVectors
from xopen import xopen

from termloom_services.arrays.strings import positions, strings
from termloom_services.vectors.store import Vectors
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.plain import Progress, no_progress

MAX_VALUES = 1_500_000_000  # Five million vectors of 300 dimensions.
_LONGEST_LINE = 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})\s*")
_NUMBER = re.compile(rb"[-+]?([\d.]+(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_FORMATS = "Termloom reads word2vec text and binary files, GloVe files and fastText's .vec files."


def read_vectors(path: Path, *, progress: Progress = no_progress) -> Vectors:
    """Tells the format and the compression by the content."""
    try:
        with xopen(path, "rb", threads=0) as source, TemporaryDirectory() as folder:
            plain = Path(folder) / "vectors"
            with plain.open("w+b") as target:
                binary = _rewrite(source, target, progress)
            loaded = KeyedVectors.load_word2vec_format(str(plain), binary=binary, unicode_errors="replace")
    except (ValueError, EOFError, OSError) as error:
        raise InvalidInput(
            "unreadable_vectors", f"The vectors cannot be read: {error}. {_FORMATS}"
        ) from error
    count = len(loaded.key_to_index)  # gensim keeps the first of equal keys, and pads the end.
    matrix = loaded.vectors[:count]
    if not matrix.size or not np.isfinite(matrix).all():
        raise InvalidInput("unreadable_vectors", f"The file holds no finite vectors. {_FORMATS}")
    keys = strings(loaded.index_to_key[:count])
    return Vectors(_with_spaces(keys), matrix, np.zeros(count, np.int64))


def write_vectors(vectors: Vectors, path: Path, binary: bool = False) -> None:
    """Writes word2vec's format. Of keys that differ only in spaces and underscores, the first is kept."""
    keys = pc.replace_substring_regex(vectors.keys, r"\s", "_")
    distinct = np.flatnonzero(positions(keys, keys) == np.arange(len(keys)))
    written = KeyedVectors(vectors.matrix.shape[1])
    written.add_vectors(keys.take(distinct).to_pylist(), vectors.matrix[distinct])
    written.expandos["count"] = -distinct  # gensim writes in this order.
    written.save_word2vec_format(str(path), binary=binary)


def _with_spaces(keys: pa.Array) -> pa.Array:
    joins_words = pc.match_substring_regex(keys, r"^[^_]+(_[^_]+)+$")
    return pc.if_else(joins_words, pc.replace_substring(keys, "_", " "), keys)


def _rewrite(source: IO[bytes], target: IO[bytes], progress: Progress) -> bool:
    """Copies the file in the strict form that gensim expects, and tells whether it is binary."""
    line = source.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    header = _HEADER.fullmatch(line)
    if header:
        count, dimensions = map(int, header.groups())
        _check_size(count, dimensions)
        line = source.readline(_LONGEST_LINE)
    while line.isspace():
        line = source.readline(_LONGEST_LINE)
    numbers = _count_numbers(line)
    if header and numbers < min(dimensions, 2):
        target.write(b"%d %d\n" % (count, dimensions))
        while line and target.tell() < count * (4 * dimensions + 1024):
            target.write(line)
            progress(min(target.tell() // (4 * dimensions), count), 2 * count)
            line = source.read(_LONGEST_LINE)
        return True
    if not header:
        count, dimensions = 0, numbers
    if not dimensions:
        raise ValueError("the first line is neither a header nor a word followed by numbers")

    target.write(b" " * 40 + b"\n")
    rows = 0
    while line:
        if fields := line.split():
            rows += 1
            if len(fields) <= dimensions:
                raise ValueError(f"vector {rows} has {len(fields) - 1} numbers instead of {dimensions}")
            target.write(b"%s %s\n" % (b"_".join(fields[:-dimensions]), b" ".join(fields[-dimensions:])))
            if rows % 4096 == 0:
                _check_size(rows, dimensions)
                progress(rows, 2 * max(count, rows))
        line = source.readline(_LONGEST_LINE)
    if rows < count:
        raise ValueError(f"the file ends after {rows} of {count} vectors")
    target.seek(0)
    target.write(b"%d %d" % (rows, dimensions))
    return False


def _count_numbers(line: bytes) -> int:
    """How many numbers end a line, after at least one other field."""
    fields = line.split()[1:]
    return next((n for n, field in enumerate(reversed(fields)) if not _NUMBER.fullmatch(field)), len(fields))


def _check_size(count: int, dimensions: int) -> None:
    if max(count, 1) * max(dimensions, 32) > MAX_VALUES:
        raise LimitExceeded(
            "too_many_vectors",
            f"{count:,} vectors of {dimensions:,} dimensions are over the limit of {MAX_VALUES:,} values. "
            "Keep the commonest words only.",
        )
