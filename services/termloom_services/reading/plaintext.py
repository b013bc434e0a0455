"""Plain text: a document a file, or several if the file is a corpus in itself."""

from collections.abc import Callable, Iterable, Iterator

from termloom_services.reading.blocks import blocks
from termloom_services.reading.source import Items, Source
from termloom_shared.plain import PART_MARK, Json

PART_CHARACTERS = 2_000_000


def read_text(source: Source) -> Items:
    return in_parts(source, source.chunks(), {})


def in_parts(
    source: Source, chunks: Iterable[str], meta: Json, clean: Callable[[str], str] = blocks
) -> Items:
    for number, (part, is_last) in enumerate(text_parts(source, chunks), 1):
        yield from read_part(source, clean(part), meta, number, is_last)


def read_part(source: Source, text: str, meta: Json, number: int, is_last: bool) -> Items:
    """The first part has the file's id. All parts of a long file name it in their meta."""
    if number == 1 and is_last:
        yield source.document(source.name, text, meta)
    elif text:
        id, whole = part_id(source.name, number)
        yield source.document(id, text, {**meta, "file": source.name, "part": number}, part_of=whole)


def part_id(file: str, number: int) -> tuple[str, str | None]:
    """A part's id and `part_of`."""
    return (file, None) if number == 1 else (f"{file}{PART_MARK}{number}", file)


def text_parts(source: Source, chunks: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it is the last."""
    size = min(PART_CHARACTERS, source.longest)
    pieces, length = [], 0
    for chunk in chunks:
        pieces.append(chunk)
        length += len(chunk)
        while length > size:
            held = "".join(pieces)
            cuts = (held.rfind(mark, size // 2, size) + 1 for mark in ("\n\n", "\n", ". ", "。", " "))
            cut = next(filter(None, cuts), size)
            yield held[:cut], False
            pieces, length = [held[cut:]], length - cut
    yield "".join(pieces), True
