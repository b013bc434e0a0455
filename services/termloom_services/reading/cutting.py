"""Cuts an upload into pieces for several readers.

Only what depends on all that came before is done here: unpacking, decoding, counting lines, choosing fields.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from termloom_services.reading.documents import FATAL_CODES, Reading
from termloom_services.reading.formats import format_of
from termloom_services.reading.jsonrows import has_a_record_a_line, line_rows
from termloom_services.reading.meter import Meter
from termloom_services.reading.options import ReadOptions
from termloom_services.reading.pieces import CannotCut, Cut, Piece, weight_of
from termloom_services.reading.plaintext import text_parts
from termloom_services.reading.records import choose_fields, first_rows
from termloom_services.reading.source import Source
from termloom_shared.plain import Skipped

_LARGEST_CUT = 2**26  # It is held in memory.


class Cutter:
    """Makes pieces of about `piece_bytes`. It may raise `CannotCut` after some."""

    def __init__(self, piece_bytes: int, is_one_file: bool) -> None:
        self._piece_bytes, self._is_one_file = piece_bytes, is_one_file
        self._gave_up = False

    def pieces(
        self, files: Iterable[tuple[Path, str]], options: ReadOptions, meter: Meter
    ) -> Iterator[Piece]:
        piece: Piece = []
        weight = 0
        for item in Reading(options, meter, self._cuts).items(files):
            if self._gave_up or (isinstance(item, Skipped) and item.code in FATAL_CODES):
                raise CannotCut
            piece.append(item)
            if (weight := weight + weight_of(item)) >= self._piece_bytes:
                yield piece
                piece, weight = [], 0
        if piece:
            yield piece

    def _cuts(self, source: Source, office: str | None) -> Iterator[Cut]:
        if office:
            with self._giving_up(), source.on_disk() as path, path.open("rb") as file:
                yield self._whole(source, file.read(_LARGEST_CUT))
            return
        with self._giving_up():
            opening = source.look_ahead(self._piece_bytes)
            if len(opening) < self._piece_bytes:  # Telling its format and encoding is work for the readers.
                yield self._whole(source, opening)
                return
        format = format_of(source)
        with self._giving_up():
            if format == "text":
                yield from _parts(source)
            elif format == "mediawiki":
                yield from _pages(source, self._piece_bytes)
            elif has_a_record_a_line(source, format):
                yield from _lines(source, self._piece_bytes)
            else:
                yield self._whole(source, source.stream.read(_LARGEST_CUT))

    def _whole(self, source: Source, data: bytes) -> Cut:
        if len(data) >= _LARGEST_CUT or (self._is_one_file and source.name == source.sent[0]):
            raise CannotCut
        return Cut(data, "file", source.given_name, source.sent)

    @contextmanager
    def _giving_up(self) -> Iterator[None]:
        """How much of a damaged file is kept depends on its reader, and `Reading` makes errors reports."""
        try:
            yield
        except Exception:
            self._gave_up = True
            raise


def _parts(source: Source) -> Iterator[Cut]:
    for number, (part, is_last) in enumerate(text_parts(source, source.chunks()), 1):
        yield Cut(part.encode(), "part", source.name, source.sent, number, is_last)


def _lines(source: Source, size: int) -> Iterator[Cut]:
    chunks = source.chunks()
    seen: list[str] = []
    if not (first := first_rows(line_rows(source, source.lines(chunks=_noted(chunks, seen))))):
        raise CannotCut
    fields, number = choose_fields(source, first), 1
    for run in _whole_lines(map(str.encode, chain(seen, chunks)), size):
        yield Cut(run, "lines", source.name, source.sent, number, fields=fields)
        number += run.count(b"\n")


def _pages(source: Source, size: int) -> Iterator[Cut]:
    """Each cut is a dump of its own, with what the file says of its site."""
    held: list[str] = []
    site, first, length = "", 1, 0

    def cut(*ending: str) -> Cut:
        dump = site * (first > 1) + "</page>".join([*held, *ending])
        return Cut(dump.encode(), "pages", source.name, source.sent, first)

    for number, page in enumerate(source.lines("</page>"), 1):
        if page is None or (number > 1 and "<siteinfo" in page):
            raise CannotCut
        if number == 1:
            site = page.partition("<page")[0]
        if length >= size:
            yield cut("</mediawiki>")
            held, first, length = [], number, 0
        held.append(page)
        length += len(page)
    yield cut()


def _noted(chunks: Iterator[str], seen: list[str]) -> Iterator[str]:
    size = 0
    for chunk in chunks:
        if (size := size + len(chunk)) > _LARGEST_CUT:
            raise CannotCut
        seen.append(chunk)
        yield chunk


def _whole_lines(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Runs that end with the first line feed past `size` bytes."""
    held: list[bytes] = []
    lacking = size
    for chunk in chunks:
        start = 0
        while end := chunk.find(b"\n", start + max(lacking, 0)) + 1:
            yield b"".join([*held, chunk[start:end]])
            held, lacking, start = [], size, end
        held.append(chunk[start:])
        if (lacking := lacking - len(held[-1])) < -_LARGEST_CUT:
            raise CannotCut
    if any(held):
        yield b"".join(held)
