"""The formats, and how a file's is told."""

import re
from pathlib import PurePosixPath
from pkgutil import resolve_name

from termloom_services.reading.gutenberg import START as GUTENBERG_START
from termloom_services.reading.source import Items, Source
from termloom_shared.errors import InvalidInput

# Readers are imported on first use, and their libraries with them.
READERS = {
    "text": "plaintext:read_text",
    "gutenberg": "gutenberg:read_gutenberg",
    "europarl": "europarl:read_europarl",
    "markdown": "markup:read_markdown",
    "html": "markup:read_html",
    "pdf": "pdf:read_pdf",
    "docx": "docx:read_docx",
    "json": "jsonrows:read_json",
    "jsonl": "jsonrows:read_json_lines",
    "csv": "tablerows:read_delimited",
    "tsv": "tablerows:read_delimited",
    "xlsx": "tablerows:read_xlsx",
    "parquet": "tablerows:read_parquet",
    "conllu": "treebank:read_conllu",
    "mediawiki": "mediawiki:read_mediawiki",
    "tmx": "tmx:read_tmx",
}
_SUFFIXES = {
    **{f".{name}": name for name in READERS if name != "text"},
    ".md": "markdown",
    ".htm": "html",
    ".xhtml": "html",
    ".ndjson": "jsonl",
    ".tab": "tsv",
}
_NOT_PROSE = {
    ".css",
    ".js",
    ".svg",
    ".rtf",
    ".doc",
    ".xls",
    ".ppt",
    ".ps",
    ".7z",
    ".rar",
    ".eml",
    ".mbox",
    ".mht",
    ".mhtml",
}
_PROLOG = r"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!DOCTYPE\s+(?!html)[^\[>]*+(?:\[.*?\]\s*)?>\s*+)*+"
_OPENINGS = {
    "mediawiki": re.compile(_PROLOG + r"<mediawiki\b", re.S),
    "tmx": re.compile(_PROLOG + r"<tmx\b", re.S),
    "html": re.compile(_PROLOG + r"<(?:!doctype\s+html|html|head|body)\b", re.S | re.I),
    "europarl": re.compile(r"\s*<(?:CHAPTER|SPEAKER) ID="),
    "conllu": re.compile(r"(?:#.*\n|\n)*+1(?:-\d+)?(?:\t[^\t\n]+){9}$", re.M),
    "json": re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*"\s*:'),
}


def read_as(format: str, source: Source) -> Items:
    return resolve_name(f"termloom_services.reading.{READERS[format]}")(source)


def format_of(source: Source) -> str:
    if source.head.startswith(b"%PDF-"):
        return "pdf"
    if source.head.startswith(b"PAR1\x15"):
        return "parquet"
    if source.options.format:
        return source.options.format
    suffix = PurePosixPath(source.name).suffix.lower()
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if suffix not in _NOT_PROSE:
        for name, opening in _OPENINGS.items():
            if opening.match(source.opening):
                return name
        if GUTENBERG_START.search(source.opening):
            return "gutenberg"
        if not source.opening.lstrip().startswith("<?xml") and suffix != ".xml":
            return "text"
    raise InvalidInput(
        "unsupported_format",
        f"Termloom does not read this kind of file. Convert it to one of: {', '.join(READERS)}.",
    )
