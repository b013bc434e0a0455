"""The running text of a Word document (DOCX)."""

import zipfile
from collections.abc import Iterator
from typing import Any

from termloom_services.reading.blocks import blocks, tidy
from termloom_services.reading.source import Items, Source

_WORD_NAMESPACE = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LARGEST_DOCX_PART = 2**28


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
