"""Reads FreeDict's TEI dictionaries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from langcodes import standardize_tag, tag_is_valid
from lxml import etree
from xopen import xopen

from termloom_shared.errors import InvalidInput

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PAIR_IN_NAME = re.compile(r"(?<![a-z])([a-z]{3})-([a-z]{3})(?![a-z])")
_INFLECTED_FORMS = {"infl", "inflected", "inflection", "plur", "plural"}
_INFLECTION_MARKS = {
    "number": {"pl", "plur", "plural"},
    "tns": {"past", "pst", "pstp", "pp", "pret", "perf"},
    "mood": {"part", "ptcp", "imp", "subj"},
    "case": {"gen", "dat", "acc"},
    "degree": {"comp", "sup", "superl"},
}


@dataclass(frozen=True)
class DictionaryEntry:
    """A dictionary's entry, without the forms that it marks as inflected."""

    headwords: list[str]
    translations: list[str]
    pos: str | None


@dataclass
class Dictionary:
    """A bilingual dictionary."""

    source_language: str | None = None  # Such as "en"; None if neither the file nor its name tells.
    target_language: str | None = None
    title: str = ""
    attribution: str = ""
    entries: list[DictionaryEntry] = field(default_factory=list)


def read_dictionary(path: Path, filename: str | None = None) -> Dictionary:
    """The languages come from a name such as eng-fra.tei, else from the entries' xml:lang."""
    filename = filename or path.name
    dictionary = Dictionary(title=filename)
    pair = _PAIR_IN_NAME.search(filename.lower())
    if pair and all(map(tag_is_valid, pair.groups())):
        dictionary.source_language, dictionary.target_language = map(_language, pair.groups())
    try:
        with xopen(path, "rb", threads=0) as file:
            wanted = ("{*}teiHeader", "{*}entry")
            for _, element in etree.iterparse(file, tag=wanted, resolve_entities=False, remove_comments=True):
                if etree.QName(element).localname == "entry":
                    _add_entry(dictionary, element)
                else:
                    _add_header(dictionary, element)
                element.clear()
    except (etree.XMLSyntaxError, EOFError, OSError) as error:
        raise InvalidInput("unreadable_dictionary", f"{filename} is not well-formed TEI: {error}") from error
    if not dictionary.entries:
        raise InvalidInput("unreadable_dictionary", f"{filename} has no TEI entry with a form and an orth.")
    return dictionary


def _add_header(dictionary: Dictionary, header: etree._Element) -> None:
    dictionary.title = next(_texts(header, ".//{*}titleStmt/{*}title"), dictionary.title)
    credits = [*_texts(header, ".//{*}publisher"), *_texts(header, ".//{*}availability")]
    dictionary.attribution = ". ".join([dictionary.title, *credits])


def _add_entry(dictionary: Dictionary, entry: etree._Element) -> None:
    if _marks_inflection(entry):
        return
    spellings = [
        orth
        for orth in entry.iterfind("{*}form//{*}orth")
        if not any(map(_marks_inflection, [orth, *orth.iterancestors("{*}form")]))
    ]
    translations = [
        quote
        for quote in entry.iterfind(".//{*}cit/{*}quote")
        if all(cit.get("type", "").startswith("trans") for cit in quote.iterancestors("{*}cit"))
        and not _marks_inflection(quote.getparent())
    ]
    if headwords := list(filter(None, map(_text, spellings))):
        pos = next(_texts(entry, ".//{*}pos"), None)
        dictionary.entries.append(
            DictionaryEntry(headwords, list(filter(None, map(_text, translations))), pos)
        )
        dictionary.source_language = dictionary.source_language or _stated_language(spellings[0])
        if translations and not dictionary.target_language:
            stated = _stated_language(translations[0])
            dictionary.target_language = stated if stated != dictionary.source_language else None


def _marks_inflection(element: etree._Element) -> bool:
    return element.get("type") in _INFLECTED_FORMS or any(
        _text(mark).lower().rstrip(".") in _INFLECTION_MARKS.get(etree.QName(mark).localname, ())
        for mark in element.iterfind("{*}gramGrp/*")
    )


def _stated_language(element: etree._Element) -> str | None:
    tags = (outer.get(_LANGUAGE) for outer in (element, *element.iterancestors()))
    return next((_language(tag) for tag in tags if tag and tag_is_valid(tag)), None)


def _language(tag: str) -> str:
    return standardize_tag(tag, macro=True).partition("-")[0]


def _text(element: etree._Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _texts(element: etree._Element, path: str) -> Iterator[str]:
    return filter(None, map(_text, element.iterfind(path)))
