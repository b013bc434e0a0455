"""Finds the words of many texts at once. The language's rules see each distinct stretch of non-space once."""

import sys
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa

from termloom_services.analysis.tokens import SOFT_HYPHEN, UngroupedTokens, encode_forms, plain_spelling
from termloom_services.arrays.ranges import offsets_of, row_items
from termloom_services.arrays.strings import encode

# Cuts a chunk into pieces that add up to it.
Segmenter = Callable[[str], Sequence[str]]

# Tokenizers' rules take quadratic time on a chunk, so longer ones are cut.
LONGEST_CHUNK = 256

LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
# Zero-width spaces, and the marks that steer right-to-left text.
_INVISIBLE = "\x7f\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
_FULL_WIDTH_MARKS = "。，、！？；：（）《》「」『』【】"

_TEXT, _MARK, _SPACE, _BREAK = range(4)


def find_words(texts: Sequence[str], segment: Segmenter) -> UngroupedTokens:
    codes = np.frombuffer("\n".join(texts).encode("utf-32-le"), np.uint32)
    kind = _character_kinds()[codes]
    starts, lengths = _find_chunks(kind)
    chunks, chunk = _encode_chunks(codes[kind < _SPACE], lengths)

    segmented = [
        segment(chunk) if plain_spelling(chunk) == chunk else _segment_plain(chunk, segment)
        for chunk in chunks
    ]
    pieces = [piece for parts in segmented for piece in parts]
    first_piece = offsets_of(np.array([len(parts) for parts in segmented], int))
    piece_starts = offsets_of(np.array([len(piece) for piece in pieces], int))
    forms, form = encode_forms(pieces)

    piece = row_items(first_piece, chunk)
    origin = np.repeat(starts - piece_starts[first_piece[chunk]], np.diff(first_piece)[chunk])
    start, end = origin + piece_starts[piece], origin + piece_starts[piece + 1]
    opens_line = np.zeros(len(piece) + 1, bool)
    opens_line[0] = opens_line[np.searchsorted(start, np.flatnonzero(kind == _BREAK))] = True
    return UngroupedTokens(forms, form[piece], start, end, opens_line[:-1])


def _segment_plain(chunk: str, segment: Segmenter) -> list[str]:
    """Cuts a chunk with loose accents or soft hyphens where its plain spelling would be cut."""
    sizes = np.cumsum([_decomposed_size(character) for character in chunk])
    ends = np.cumsum([_decomposed_size(piece) for piece in segment(plain_spelling(chunk))])
    bounds = np.unique([0, *np.searchsorted(sizes, ends[:-1], side="right"), len(chunk)])
    return [chunk[start:end] for start, end in pairwise(bounds)]


def _decomposed_size(text: str) -> int:
    return len(unicodedata.normalize("NFD", text.replace(SOFT_HYPHEN, "")))


@cache
def _character_kinds() -> np.ndarray:
    kinds = np.full(sys.maxunicode + 1, _TEXT, np.uint8)
    kinds[[code for code in range(0x3001) if code < 32 or chr(code).isspace()]] = _SPACE
    for characters, kind in ((_INVISIBLE, _SPACE), (_FULL_WIDTH_MARKS, _MARK), (LINE_BREAKS, _BREAK)):
        kinds[list(map(ord, characters))] = kind
    return kinds


def _find_chunks(kind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    visible = kind < _SPACE
    continues = np.zeros(len(kind) + 1, bool)
    continues[1:-1] = (kind[1:] == _TEXT) & (kind[:-1] == _TEXT)
    starts = np.flatnonzero(visible & ~continues[:-1])
    ends = np.flatnonzero(visible & ~continues[1:]) + 1
    counts = -((starts - ends) // LONGEST_CHUNK)
    if counts.max(initial=1) > 1:
        nth = np.arange(counts.sum()) - np.repeat(offsets_of(counts)[:-1], counts)
        starts = np.repeat(starts, counts) + nth * LONGEST_CHUNK
        ends = np.minimum(np.repeat(ends, counts), starts + LONGEST_CHUNK)
    return starts, ends - starts


def _encode_chunks(codes: np.ndarray, lengths: np.ndarray) -> tuple[list[str], np.ndarray]:
    buffers = [None, pa.py_buffer(offsets_of(lengths) * codes.itemsize), pa.py_buffer(codes)]
    distinct, index = encode(pa.Array.from_buffers(pa.large_binary(), len(lengths), buffers))
    return [chunk.decode("utf-32-le") for chunk in distinct.to_pylist()], index
