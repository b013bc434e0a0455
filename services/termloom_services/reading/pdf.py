"""PDF with a text layer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import regex

from termloom_services.reading.blocks import blocks
from termloom_services.reading.source import Items, Source
from termloom_shared.errors import InvalidInput

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's marks.
_NUMBER = re.compile(r"\d+")
_FROM_THE_RIGHT = regex.compile(
    r"[[\p{Arabic}\p{Hebrew}]&&\p{L}][\p{M}[[\p{Arabic}\p{Hebrew}]&&\p{L}]]+", regex.V1
)
# Indic and South-East Asian scripts, whose signs are drawn stacked or out of order.
_SHAPED = regex.compile("[\u0900-\u109f\u1780-\u17ff]{2}")


def read_pdf(source: Source) -> Items:
    with source.on_disk() as path:
        pages = list(_pages(source, path))
    scanned = [str(number) for number, page in enumerate(pages, 1) if page is None]
    text = "\n".join(line for page in _without_running_heads([page or [] for page in pages]) for line in page)
    if not text:
        raise InvalidInput("no_text", "The PDF has no text layer, as with a scan. Run it through OCR first.")
    yield source.document(source.name, blocks(_mended_hyphens(text.translate(_LIGATURES))), {})
    if 20 * len(_SHAPED.findall(text)) > len(text):
        detail = (
            "PDFs often garble words of this script. Check the stored text, or send the original document."
        )
        yield source.skip("shaped_script", detail)
    if scanned:
        listed = ", ".join(scanned[:20]) + (" and more" if len(scanned) > 20 else "")
        detail = "These pages are pictures with no text layer; the others were read. Run them through OCR."
        yield source.skip("no_text", detail, f"pages {listed}")


def _pages(source: Source, path: Path) -> Iterator[list[str] | None]:
    """Each page's lines, or None for a page of pictures only."""
    import pypdfium2 as pdfium

    try:
        pdf = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise InvalidInput("encrypted_file", "It needs a password. Send it without one.") from error
        raise
    with pdf:
        size = 0
        for page in pdf:
            layer = page.get_textpage()
            if _FROM_THE_RIGHT.search(text := layer.get_text_range()):
                text = _from_the_right(layer)
            source.meter.unpack(len(text))
            if (size := size + len(text)) > source.longest:
                raise source.too_long()
            lines = [line.strip() for line in text.splitlines() if line.strip()]
            yield None if not lines and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) else lines
            page.close()


def _from_the_right(layer: Any) -> str:
    from pypdfium2 import raw

    text = "".join(chr(raw.FPDFText_GetUnicode(layer, at)) for at in range(layer.count_chars()))
    return in_reading_order(text, [layer.get_charbox(at)[0] for at in range(len(text))])


def in_reading_order(text: str, left_edges: Sequence[float]) -> str:
    """PDFium leaves some right-to-left words in the order in which they are drawn."""

    def turned(word: regex.Match[str]) -> str:
        first, last = left_edges[word.start()], left_edges[word.end() - 1]
        is_reversed = first < last or word[0] == "ال"  # The one sign "لا"; the article never stands alone.
        return word[0][::-1] if is_reversed else word[0]

    return _FROM_THE_RIGHT.sub(turned, text)


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Page numbers and repeated headers would otherwise land inside the sentences that cross pages."""

    def edges(page: list[str]) -> dict[int, str]:
        places = {0, 1, len(page) - 2, len(page) - 1} if len(page) > 4 else {0, len(page) - 1}
        return {place: _without_numbers(page[place]) for place in places if len(page) > 2}

    seen = Counter(shape for page in pages for shape in set(edges(page).values()))
    running = {shape for shape, count in seen.items() if count >= max(3, 0.3 * len(pages))} | {"0"}
    kept = []
    for page in pages:
        shapes = edges(page)
        kept.append([line for place, line in enumerate(page) if shapes.get(place) not in running])
    return kept


def _without_numbers(line: str) -> str:
    """Sentences that differ in a number are different lines."""
    return line if line.endswith(".") and line.count(" ") > 3 else _NUMBER.sub("0", line)


def _mended_hyphens(text: str) -> str:
    """Typesetters break ordinary words, so a hyphen stays only where the text has it in mid-line too."""
    compounds = set(re.findall(r"\b\w++-\w+", text.lower()))

    def mended(found: re.Match[str]) -> str:
        keep = not found[2][0].islower() or f"{found[1]}-{found[2]}".lower() in compounds
        return f"{found[1]}{'-' * keep}{found[2]}{found[3]}\n"

    marked = re.sub(r"\b(\w++)(?:[\x02\ufffe]\n?|-\n)(\w+)(\S*)[ \n]?", mended, text)
    return _LINE_END_HYPHEN.sub("-", marked)
