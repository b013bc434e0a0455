"""PDF with a text layer, and DOCX."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from termloom_services.reading.blocks import blocks, tidy
from termloom_services.reading.source import Items, Source
from termloom_shared.errors import InvalidInput

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's marks.
_NUMBER = re.compile(r"\d+")
_WORD_NAMESPACE = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LARGEST_DOCX_PART = 2**28


def read_pdf(source: Source) -> Items:
    with source.on_disk() as path:
        pages = list(_pages(source, path))
    scanned = [str(number) for number, page in enumerate(pages, 1) if page is None]
    text = "\n".join(line for page in _without_running_heads([page or [] for page in pages]) for line in page)
    if not text:
        raise InvalidInput("no_text", "The PDF has no text layer, as with a scan. Run it through OCR first.")
    yield source.document(source.name, blocks(_mended_hyphens(text.translate(_LIGATURES))), {})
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
            text = page.get_textpage().get_text_range()
            source.meter.unpack(len(text))
            if (size := size + len(text)) > source.longest:
                raise source.too_long()
            lines = [line.strip() for line in text.splitlines() if line.strip()]
            yield None if not lines and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) else lines
            page.close()


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Page numbers and repeated headers would otherwise land inside the sentences that cross pages."""

    def edges(page: list[str]) -> dict[int, str]:
        places = {0, 1, len(page) - 2, len(page) - 1} if len(page) > 4 else {0, len(page) - 1}
        return {place: _NUMBER.sub("0", page[place]) for place in places if len(page) > 2}

    seen = Counter(shape for page in pages for shape in set(edges(page).values()))
    running = {shape for shape, count in seen.items() if count >= max(3, 0.3 * len(pages))} | {"0"}
    kept = []
    for page in pages:
        shapes = edges(page)
        kept.append([line for place, line in enumerate(page) if shapes.get(place) not in running])
    return kept


def _mended_hyphens(text: str) -> str:
    """Typesetters break ordinary words, so a hyphen stays only where the text has it in mid-line too."""
    compounds = set(re.findall(r"\b\w++-\w+", text.lower()))

    def mended(found: re.Match[str]) -> str:
        keep = not found[2][0].islower() or f"{found[1]}-{found[2]}".lower() in compounds
        return f"{found[1]}{'-' * keep}{found[2]}{found[3]}\n"

    marked = re.sub(r"\b(\w++)(?:[\x02\ufffe]\n?|-\n)(\w+)(\S*)[ \n]?", mended, text)
    return _LINE_END_HYPHEN.sub("-", marked)


def read_docx(source: Source) -> Items:
    import docx
    from docx.oxml import parse_xml

    with source.on_disk() as path:
        with zipfile.ZipFile(path) as archive:
            markup = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
        if markup > _LARGEST_DOCX_PART:
            raise source.too_long()
        document = docx.Document(str(path))
    # python-docx's own `text` leaves out tables, text boxes, content controls and tracked insertions.
    roots = [document.element.body]
    for part in document.part.package.iter_parts():
        if part.partname.endswith(("footnotes.xml", "endnotes.xml")):
            roots.append(parse_xml(part.blob))
    paragraphs = (blocks(text) for root in roots for text in _paragraphs(root))
    yield source.document(source.name, tidy("\n".join(paragraphs)), {})


def _paragraphs(root: Any) -> Iterator[str]:
    word = _WORD_NAMESPACE
    for copy in list(root.iter("{*}Fallback", f"{word}moveFrom")):
        copy.getparent().remove(copy)
    for paragraph in root.iter(f"{word}p"):
        pieces = []
        for run in paragraph.iter(f"{word}r"):
            if next(run.iterancestors(f"{word}p")) is paragraph:
                for item in run.iterchildren(f"{word}*"):
                    name = item.tag.removeprefix(word)
                    pieces.append(item.text or "" if name == "t" else _WORD_CHARACTERS.get(name, ""))
        yield "".join(pieces)
