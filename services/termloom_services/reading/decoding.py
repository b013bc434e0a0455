"""Bytes to text, whatever the encoding, with every line end as a line feed."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

import chardet

from termloom_shared.errors import InvalidInput


def decode(data: bytes, encoding: str | None = None) -> str:
    return "".join(Decoder(encoding).decode([data]))


class Decoder:
    """Bytes that the encoding lacks come out as U+FFFD."""

    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding
        self.undecodable = 0

    def decode(self, chunks: Iterable[bytes]) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        codec = None
        for chunk in chain(chunks, [b""]):
            # ASCII says nothing about the encoding, so the choice waits for the first chunk that does.
            if codec is None and (self.encoding or not chunk.isascii() or b"\0" in chunk):
                self.encoding = self.encoding or _encoding_of(chunk)
                codec = codecs.getincrementaldecoder(self.encoding)("replace")
            text = codec.decode(chunk, not chunk) if codec else chunk.decode()
            self.undecodable += text.count("\ufffd")
            yield newlines.decode(text, not chunk).lstrip("\ufeff")


def _encoding_of(chunk: bytes) -> str:
    found = chardet.detect(chunk, max_bytes=len(chunk), prefer_superset=True, compat_names=False)
    if found["encoding"] is None:
        raise InvalidInput(
            "binary_file", "The file is binary, in no format that Termloom reads. Convert it to text."
        )
    return found["encoding"]


def split_lines(chunks: Iterable[str], longest: int, end: str = "\n") -> Iterator[str | None]:
    """The pieces between `end` marks. One longer than `longest` is never held, and comes out as None."""
    held: list[str] = []
    size, tail = 0, ""
    for chunk in chunks:
        *whole, rest = (tail + chunk).split(end)
        if whole:
            yield "".join([*held, whole[0]]) if size + len(whole[0]) <= longest else None
            yield from (piece if len(piece) <= longest else None for piece in whole[1:])
            held, size = [], 0
        cut = max(len(rest) - len(end) + 1, 0)  # A mark may straddle two chunks.
        tail, size = rest[cut:], size + cut
        held.append(rest[:cut])
        if size > longest:
            held.clear()
    if size or tail:
        yield "".join([*held, tail]) if size + len(tail) <= longest else None
