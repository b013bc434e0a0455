"""Streams the records of a large XML file.

Each is parsed alone, without the file's DOCTYPE: a damaged one harms no other, and no entity is ever
defined, let alone fetched.
"""

import re
from collections.abc import Iterable, Iterator

from lxml import etree

from termloom_services.reading.source import Source
from termloom_shared.plain import Skipped

_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")
_STRAY_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")


def elements(
    source: Source, tag: str, chunks: Iterable[str] | None = None, first: int = 1
) -> Iterator[tuple[str, etree._Element] | Skipped]:
    """Each `tag` element, with the markup between it and the one before.

    `chunks` are a part of the file, from its element number `first` on.
    """
    strict, lenient = (
        etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, recover=recover)
        for recover in (False, True)
    )
    opening = re.compile(rf"<{tag}[\s>]")
    ending = ""
    for number, piece in enumerate(source.lines(f"</{tag}>", chunks), first):
        where = f"{tag} {number}"
        if piece is None:
            yield source.skip_too_long(where)
            continue
        ending = piece[-200:]
        starts = [found.start() for found in opening.finditer(piece)]
        for start, end in zip(starts, [*starts[1:], len(piece)], strict=False):
            markup = f"{piece[start:end]}</{tag}>"
            try:
                element = etree.fromstring(markup, strict)
            except etree.XMLSyntaxError:
                yield source.skip("mended_xml", "Its XML is damaged; what could be read was kept.", where)
                element = etree.fromstring(_STRAY_AMPERSAND.sub("&amp;", _CONTROLS.sub(" ", markup)), lenient)
            if element is not None:
                yield piece[: starts[0]], element
    if not re.search(r"</(?:mediawiki|tmx)>", ending):
        yield source.skip("broken_file", "It is cut off, and was read only that far. Send a whole copy.")
