"""Cuts texts into batches of a bounded size, since memory grows with what is analysed at once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from termloom_services.reading.blocks import blocks_in_place

_BATCH_CHARACTERS = 1_000_000
_CUTS = ("\n", "。", ". ", " ")  # The best place first.


class TextPiece(NamedTuple):
    """A whole text, unless that is longer than a batch. Its wrapped lines are joined."""

    document: int
    offset: int
    text: str


def text_batches(texts: Iterable[str], size: int = _BATCH_CHARACTERS) -> Iterator[list[TextPiece]]:
    batch: list[TextPiece] = []
    characters = 0
    for number, text in enumerate(texts):
        for piece in _pieces(number, blocks_in_place(text), size):
            if characters + len(piece.text) > size:
                yield batch
                batch, characters = [], 0
            batch.append(piece)
            characters += len(piece.text)
    if batch:
        yield batch


def _pieces(document: int, text: str, size: int) -> Iterator[TextPiece]:
    start = 0
    while len(text) - start > size:
        places = (text.rfind(mark, start + size // 2, start + size) + 1 for mark in _CUTS)
        end = next(filter(None, places), start + size)
        yield TextPiece(document, start, text[start:end])
        start = end
    yield TextPiece(document, start, text[start:])
