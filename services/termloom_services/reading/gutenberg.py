"""Project Gutenberg's books, without the project's header, licence and credits."""

import re

from termloom_services.reading.blocks import tidy
from termloom_services.reading.plaintext import in_parts
from termloom_services.reading.source import Items, Source
from termloom_shared.errors import InvalidInput

START = re.compile(
    r"^ ?\*\*\* ?START OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*+.*"
    r"|^\*END\*? ?THE SMALL PRINT.*",
    re.I | re.M,
)
_END = re.compile(r"^[* ]*END OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG", re.I | re.M)
_COPYRIGHTED = re.compile(r"(?:is an?|OF (?:THE|THIS))\s+COPYRIGHTED\s+Project\s+Gutenberg", re.I)
_FIELD = re.compile(r"^(Title|Author|Language): *(.+)", re.M)
_CREDITS = re.compile(r"\s*(?:Produced by|E-?text prepared by|Transcribed (?:from|by))(?:.+\n){1,8}", re.I)
_PICTURE = re.compile(r"\[Illustration[^\[\]]*\]")
_EMPHASIS = re.compile(r"(?<!\w)_(?=\S)|(?<=[^\s_])_(?!\w)")


def read_gutenberg(source: Source) -> Items:
    text = source.text()
    start = START.search(text)
    header, body = (text[: start.end()], text[start.end() :]) if start else ("", text)
    if _COPYRIGHTED.search(header):
        raise InvalidInput(
            "copyrighted",
            "Project Gutenberg marks this book as copyrighted, so it was left out. "
            "If you have the right to use it, send it with the format `text`.",
        )
    if end := _END.search(body):
        body = body[: end.start()]
    if credits := _CREDITS.match(body):
        body = body[credits.end() :]
    meta = {name.lower(): value.strip() for name, value in _FIELD.findall(header)}
    return in_parts(source, [_EMPHASIS.sub("", _PICTURE.sub("", body))], meta, _paragraphs)


def _paragraphs(text: str) -> str:
    """The project wraps every book and parts its paragraphs by empty lines."""
    return tidy("\n".join(paragraph.replace("\n", " ") for paragraph in re.split(r"\n\s*\n", text)))
