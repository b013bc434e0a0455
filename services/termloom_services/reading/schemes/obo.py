"""The OBO flat file format, 1.2 and 1.4."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from termloom_services.reading.blocks import one_line
from termloom_services.reading.schemes.scheme import SchemeDraft
from termloom_shared.errors import InvalidInput

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
# A comment follows " !", and qualifiers are {name="value"}: chemical names have braces too.
_TRAILER = re.compile(r"\s+(?:!|\{[\w:./#-]+\s*=).*")
_ESCAPE = re.compile(r"\\(.)")
_LOOSE_TAGS = ("broad_synonym", "narrow_synonym", "related_synonym")


def read_obo(lines: Iterable[str], draft: SchemeDraft) -> None:
    """A synonym without a scope is RELATED, as the specification has it."""
    for number, tags in _terms(lines):
        if not (code := _plain(next(iter(tags["id"]), ""))):
            raise InvalidInput("invalid_vocabulary", f"The term at line {number} has no id. Give it one.")
        if "true" in map(_plain, tags["is_obsolete"]):
            draft.retire(code)
            continue
        scoped = list(map(_quoted, tags["synonym"]))
        scoped += [(_quoted(value)[0], "EXACT") for value in tags["exact_synonym"]]
        scoped += [(_quoted(value)[0], "") for tag in _LOOSE_TAGS for value in tags[tag]]
        draft.add(
            code,
            _plain(next(iter(tags["name"]), "")),
            [name for name, scope in scoped if scope == "EXACT"],
            [name for name, scope in scoped if scope != "EXACT"],
            map(_plain, tags["is_a"]),
            _quoted(next(iter(tags["def"]), ""))[0],
        )


def _terms(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Each [Term] stanza's line, and its values by tag."""
    start, tags = 0, defaultdict[str, list[str]](list)
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("["):
            if start:
                yield start, tags
            start, tags = number * line.startswith("[Term]"), defaultdict(list)
        elif start:
            tag, _, value = line.partition(":")
            tags[tag.rstrip()].append(value.lstrip())
    if start:
        yield start, tags


def _quoted(value: str) -> tuple[str, str]:
    """The text, and the word after it."""
    found = _QUOTED.match(value)
    return (_unescaped(found[1]), found[2].upper()) if found else (_plain(value), "")


def _plain(value: str) -> str:
    return _unescaped(_TRAILER.sub("", value))


def _unescaped(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: " " if found[1] in "ntW" else found[1], text)
    return one_line(text)
