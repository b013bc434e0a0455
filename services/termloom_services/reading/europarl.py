"""Europarl's source files: a document for each turn of a speaker."""

import re

from termloom_services.reading.blocks import tidy
from termloom_services.reading.source import Items, Source

_TAG = re.compile(r"<(CHAPTER|SPEAKER)\b([^<>]*)>")
_PARAGRAPH = re.compile(r"<P>|<BR ?/?>")
_ATTRIBUTE = re.compile(r'\b(NAME|LANGUAGE|AFFILIATION)="([^"]+)"')
_META_NAMES = {"NAME": "speaker", "LANGUAGE": "spoken_language", "AFFILIATION": "affiliation"}


def read_europarl(source: Source) -> Items:
    before, *marked = _TAG.split(source.text())
    turns = [("", "", before), *zip(marked[::3], marked[1::3], marked[2::3], strict=True)]
    chapter = {}
    for number, (tag, attributes, words) in enumerate(turns):
        text = tidy(_PARAGRAPH.sub("\n", words))
        if tag == "CHAPTER":
            chapter = {"chapter": text.partition("\n")[0][:200]}
        if text:
            meta = {_META_NAMES[name]: value for name, value in _ATTRIBUTE.findall(attributes)}
            yield source.document(f"{source.name}#{number}", text, chapter | meta)
