"""Pieces of an upload, which can be read apart from each other. `cutting.py` makes them."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from typing import Any, Literal

from termloom_services.reading.blocks import blocks
from termloom_services.reading.documents import Reading, documents_in
from termloom_services.reading.jsonrows import read_lines
from termloom_services.reading.mediawiki import read_mediawiki
from termloom_services.reading.meter import Meter
from termloom_services.reading.options import ReadOptions
from termloom_services.reading.plaintext import read_part
from termloom_services.reading.records import Fields
from termloom_services.reading.source import Items, Source
from termloom_shared.plain import Document, Progress, Skipped

_ITEM_BYTES = 1024  # So that a piece of tiny files or of reports ends too.


class CannotCut(Exception):
    """Pieces might not give what reading in one go gives, or would gain nothing."""


@dataclass(slots=True)
class Cut:
    """A whole file as it came, or in UTF-8 some lines of JSON Lines, pages of a wiki or a part of a text."""

    data: bytes
    kind: Literal["file", "lines", "pages", "part"]
    name: str
    sent: tuple[str, int]
    number: int = 1  # Of the first line or page, or of the part.
    is_last: bool = False
    fields: Fields | None = None


Piece = list[Cut | Skipped]


def weight_of(item: Cut | Skipped) -> int:
    return _ITEM_BYTES + (len(item.data) if isinstance(item, Cut) else 0)


def dump_piece(piece: Piece) -> tuple[list[Any], Iterator[bytes]]:
    """A JSON index, and the bytes that it describes."""
    index = [
        [len(one.data), *astuple(replace(one, data=b""))[1:]] if isinstance(one, Cut) else astuple(one)
        for one in piece
    ]
    return index, (one.data for one in piece if isinstance(one, Cut))


def load_piece(index: list[Any], chunks: Iterable[bytes]) -> Piece:
    data = io.BytesIO(b"".join(chunks))
    return [Cut(data.read(one[0]), *one[1:]) if type(one[0]) is int else Skipped(*one) for one in index]


def read_piece(piece: Piece, options: ReadOptions, allowance: int, progress: Progress) -> Items:
    """`allowance` is its share of what the upload may unpack to."""
    reading = Reading(options, Meter(sum(map(weight_of, piece)), allowance, progress), documents_in)
    for cut in piece:
        for item in _read(reading, cut) if isinstance(cut, Cut) else [cut]:
            if isinstance(item, Skipped) and item.code == "expanded_too_large":
                raise CannotCut
            yield item
        reading.meter.read(weight_of(cut))


def _read(reading: Reading[Document], cut: Cut) -> Items:
    reading.sent = cut.sent
    if cut.kind == "file":
        yield from reading.guarded((cut.name, lambda: io.BytesIO(cut.data)), 0)
        return
    source = Source(cut.name, io.BytesIO(), reading.options, reading.mask, reading.meter, None, cut.sent)
    try:
        if cut.fields:
            yield from read_lines(source, cut.data.decode(), cut.number, cut.fields)
        elif cut.kind == "pages":
            yield from read_mediawiki(source, [cut.data.decode()], cut.number)
        else:
            yield from read_part(source, blocks(cut.data.decode()), {}, cut.number, cut.is_last)
    except Exception as error:
        fault = reading.fault(cut.name, error)
        if not reading.ended:  # It ends the file, whose later pieces do not know.
            raise CannotCut from error
        yield fault
