"""Plain types that cross package boundaries."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

FORMAT_VERSION = 2
# Raise it in a release that cannot read, or should not serve, the parts, relations or thesauri that the
# last one stored. An upgrade then makes them all again.
RESULTS_VERSION = 4

SAMPLE_TOKENS = 25_000_000  # The default of the setting `sample_tokens`.

Json = dict[str, Any]

# A long file becomes several documents: FILE, FILE#part-2 and so on.
PART_MARK = "#part-"
# How an export spells a line feed. Any JSON reader takes it for one; ours also sees that it is no wrap.
BLOCK_BREAK = r"\u000a"

# Called with (done, total) every second or so. It raises when the work should stop.
Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    pass


def digest(*values: Any) -> str:
    """A stable hash of JSON values."""
    return hashlib.blake2b(json.dumps(values, sort_keys=True).encode(), digest_size=16).hexdigest()


@dataclass(slots=True)  # A frozen one takes five times as long to make.
class Document:
    """A text whose blocks (headings, paragraphs, list items) are separated by line breaks."""

    id: str
    text: str
    meta: Json = field(default_factory=dict)
    conllu: str | None = None  # Annotation that came with the text; it replaces the analyzer's.
    file: str = ""  # Where it was read, by the name that a `Skipped` would give.
    sent_as: str = ""  # The uploaded file: `file`, or the archive around it.
    batch: int = field(default=0, compare=False)  # Tells files of one name apart. A later one has a higher.
    part_of: str | None = None  # The id of a long file, on its parts after the first.
    number: int | None = None  # The id that its row gave, if that is a whole number.


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, row or page that was left out."""

    source: str
    code: str
    detail: str


@dataclass(frozen=True)
class InText:
    """Tells which names a text has."""

    id: str  # That of the model or the artifact.
    has: Callable[[list[str]], list[bool]]


@dataclass(frozen=True)
class KnownSynonyms:
    """What people have said of names, in all of a corpus's sets and thesauri. The preferred name is first."""

    accepted: list[tuple[str, str]] = field(default_factory=list)  # In a thesaurus.
    merged: list[list[str]] = field(default_factory=list)  # In a set.
    apart: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class SetNode:
    """A set as a class, which is broader than its members."""

    name: str
    anchor: str  # It outlasts renaming.
    label: str
    description: str
    broader: str | None  # A set's name.
    members: list[Json]
    apart: list[tuple[str, str]]
