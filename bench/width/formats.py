"""The input's text, saved in each format that Termloom reads."""

import csv
import gzip
import io
import json
import textwrap
import zipfile
from collections.abc import Callable
from html import escape
from pathlib import Path

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from bench.width.inputs import Input
from tests.pdf import pdf

_PAGE_LINES = 50


def paragraphs(given: Input) -> list[str]:
    return [line for document in given.documents for line in document["text"].splitlines() if line]


def rows(given: Input) -> list[tuple[str, str]]:
    """A paragraph each, since a spreadsheet's cell cannot hold a whole article."""
    return [("id", "text"), *((f"row-{number}", text) for number, text in enumerate(paragraphs(given)))]


def wrapped(given: Input) -> str:
    return "\n\n".join(textwrap.fill(paragraph, 80) for paragraph in paragraphs(given))


def marked_up(given: Input, each: str, whole: str) -> str:
    return whole.format("\n".join(each.format(escape(text, quote=False)) for text in paragraphs(given)))


def saved(save: Callable[[io.BytesIO], object]) -> bytes:
    save(file := io.BytesIO())
    return file.getvalue()


def as_delimited(given: Input, delimiter: str) -> str:
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows(given))
    return file.getvalue()


def as_pdf(given: Input) -> bytes:
    escapes = str.maketrans({"\\": r"\\", "(": r"\(", ")": r"\)"})
    lines = wrapped(given).encode("ascii", "ignore").decode().translate(escapes).splitlines()
    return pdf(*(lines[start : start + _PAGE_LINES] for start in range(0, len(lines), _PAGE_LINES)))


def as_docx(given: Input) -> bytes:
    document = docx.Document()
    end = document.add_paragraph()  # Appending would search the whole body each time.
    for paragraph in paragraphs(given):
        end.insert_paragraph_before(paragraph)
    return saved(document.save)


def as_xlsx(given: Input) -> bytes:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows(given):
        sheet.append(row)
    return saved(workbook.save)


def as_mediawiki(given: Input) -> str:
    page = "<page><title>{}</title><ns>0</ns><revision><text>{}</text></revision></page>"
    pages = (page.format(one["id"], escape(one["text"])) for one in given.documents)
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'


def as_gutenberg(given: Input) -> str:
    mark = "*** {} OF THE PROJECT GUTENBERG EBOOK WIDTH ***"
    return "\n\n".join([mark.format("START"), wrapped(given), mark.format("END")])


def as_zip(given: Input) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for document in given.documents:
            archive.writestr(f"{document['id']}.txt", document["text"])
    return file.getvalue()


def as_jsonl(given: Input) -> bytes:
    return (given.folder / "documents.jsonl").read_bytes()


# By the reader's name: a file's name, and its content.
SAMPLES: dict[str, tuple[str, Callable[[Input], str | bytes]]] = {
    "text": ("plain.txt", wrapped),
    "text in Windows-1252": ("legacy.txt", lambda given: wrapped(given).encode("cp1252", "ignore")),
    "markdown": ("notes.md", lambda given: f"# Notes\n\n{wrapped(given)}"),
    "html": ("page.html", lambda given: marked_up(given, "<p>{}</p>", "<html><body>{}</body></html>")),
    "pdf": ("paper.pdf", as_pdf),
    "docx": ("paper.docx", as_docx),
    "jsonl": ("rows.jsonl", as_jsonl),
    "jsonl.gz": ("rows.jsonl.gz", lambda given: gzip.compress(as_jsonl(given), 6)),
    "json": ("rows.json", lambda given: json.dumps(given.documents)),
    "csv": ("rows.csv", lambda given: as_delimited(given, ",")),
    "tsv": ("rows.tsv", lambda given: as_delimited(given, "\t")),
    "xlsx": ("rows.xlsx", as_xlsx),
    "parquet": (
        "rows.parquet",
        lambda given: saved(lambda file: pq.write_table(pa.Table.from_pylist(given.documents), file)),
    ),
    "conllu": ("trees.conllu", lambda given: b"".join(given.corpus.export("conllu"))),
    "mediawiki": ("dump.xml", as_mediawiki),
    "gutenberg": ("book.txt", as_gutenberg),
    "europarl": (
        "debate.txt",
        lambda given: marked_up(given, '<SPEAKER ID=1 NAME="President">\n{}', "<CHAPTER ID=1>\nDebate\n{}"),
    ),
    "tmx": (
        "memory.tmx",
        lambda given: marked_up(
            given, '<tu><tuv xml:lang="en"><seg>{}</seg></tuv></tu>', "<tmx><header/><body>{}</body></tmx>"
        ),
    ),
    "zip of text files": ("texts.zip", as_zip),
}


def sample_file(given: Input, reader: str) -> Path:
    name, write = SAMPLES[reader]
    if not (path := given.folder / name).exists():
        content = write(given)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
