"""One language of a translation memory."""

from collections.abc import Iterator
from functools import lru_cache

import langcodes
from lxml import etree

from termloom_services.reading.blocks import tidy
from termloom_services.reading.elements import elements
from termloom_services.reading.plaintext import in_parts
from termloom_services.reading.source import Items, Source
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Skipped

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NATIVE_CODE = ("bpt", "ept", "it", "ph", "ut")


def read_tmx(source: Source) -> Items:
    problems: list[Skipped] = []
    yield from in_parts(source, _segments(source, problems), {}, tidy)
    yield from problems


def _segments(source: Source, problems: list[Skipped]) -> Iterator[str]:
    wanted = _language(source.options.language or "")
    languages: set[str] = set()
    for item in elements(source, "tu"):
        if isinstance(item, Skipped):
            problems.append(item)
            continue
        variants = [(_language(v.get(_XML_LANG) or v.get("lang") or ""), v) for v in item[1].iter("tuv")]
        languages.update(language for language, _ in variants)
        if not wanted and len(languages) > 1:
            raise InvalidInput(
                "language_needed",
                f"It holds several languages ({', '.join(sorted(languages))}). Give the corpus a language.",
            )
        for language, variant in variants:
            if language == (wanted or language) and (segment := variant.find("seg")) is not None:
                etree.strip_elements(segment, *_NATIVE_CODE, with_tail=False)
                yield " ".join("".join(segment.itertext()).split()) + "\n"
                break
    if wanted and languages and wanted not in languages:
        raise InvalidInput(
            "language_missing", f"It has no text in {wanted}, only in {', '.join(sorted(languages))}."
        )


@lru_cache(256)
def _language(tag: str) -> str:
    """Of "DE-DE", "deu" and DGT's "DA-01", only the language counts."""
    code = tag.replace("_", "-").partition("-")[0].lower()
    return langcodes.standardize_tag(code) if langcodes.tag_is_valid(code) else code
