"""An uploaded vocabulary as it is stored, whatever its format was."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import strings
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.plain import Json

MAX_NAMES = 5_000_000  # SNOMED CT has under 2 million, and MeSH with its chemicals about 1 million.
LONGEST_NAME = 1_000


@dataclass(frozen=True)
class ConceptScheme:
    """Concepts in the order of their files. Each one's first name is its preferred one."""

    code: pa.Array
    definition: pa.Array  # Empty where there is none.
    offsets: np.ndarray  # int64: each concept's first name, then the number of names.
    name: pa.Array
    exact: np.ndarray  # bool a name: it means just the concept, not something broader, narrower or related.
    child: np.ndarray  # int32, sorted
    parent: np.ndarray

    def __len__(self) -> int:
        return len(self.code)

    def owner(self) -> np.ndarray:
        """Each name's concept."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    def describe(self, concepts: np.ndarray) -> list[Json]:
        codes, names = self.code.take(concepts), self.name.take(self.offsets[concepts])
        pairs = zip(codes.to_pylist(), names.to_pylist(), strict=True)
        return [{"code": code, "name": name} for code, name in pairs]


@dataclass(slots=True)
class DraftConcept:
    """What the files have said of one concept so far."""

    code: str
    label: str = ""
    names: dict[str, bool] = field(default_factory=dict)  # Whether each is exact.
    parents: tuple[str, ...] = ()
    definition: str = ""


class SchemeDraft:
    """Collects concepts from any number of files, and counts what it leaves out."""

    def __init__(self, language: str | None) -> None:
        self.language = language
        self.entries: dict[str, DraftConcept] = {}
        self.left_out: Counter[str] = Counter()
        self.other_languages: Counter[str] = Counter()
        self._codes: dict[str, str] = {}  # By IRI, where that is not the code.
        self._obsolete: set[str] = set()
        self._names = 0

    def add(
        self,
        code: str,
        label: str = "",
        synonyms: Iterable[str] = (),
        loose: Iterable[str] = (),
        parents: Iterable[str] = (),
        definition: str = "",
        iri: str = "",
    ) -> None:
        """A code may come again, with more names. A parent goes by its code, its IRI or its label."""
        entry = self.entries.get(code) or self.entries.setdefault(code, DraftConcept(code))
        before = len(entry.names)
        for names, exact in (((label, *synonyms), True), (loose, False)):
            for name in filter(None, names):
                if len(name) > LONGEST_NAME:
                    self.left_out["long_names"] += 1
                else:
                    entry.names[name] = exact or entry.names.get(name, False)
        entry.label = entry.label or (label if label in entry.names else "")
        entry.parents += tuple(one for one in dict.fromkeys(parents) if one not in entry.parents)
        entry.definition = entry.definition or definition
        if iri and iri != code:
            self._codes[iri] = code
        self._names += len(entry.names) - before
        check_size(max(self._names, len(self.entries)))

    def retire(self, code: str) -> None:
        """It counts as obsolete, unless another of its rows is current."""
        self._obsolete.add(code)

    def is_own(self, tag: str | None) -> bool:
        """Whether a text with that language tag is wanted. The others are counted."""
        language = (tag or "").replace("_", "-").partition("-")[0].lower()
        if language in ("", "und", "mul", "zxx", self.language):
            return True
        self.other_languages[language] += 1
        return False

    def finish(self) -> tuple[ConceptScheme, Json]:
        """With its summary."""
        entries = [entry for entry in self.entries.values() if entry.names]
        if not entries or (self.other_languages and not self.language):
            raise self._nothing_usable()
        for entry in entries:
            entry.label = entry.label or next(iter(entry.names))
        number = {entry.label: at for at, entry in enumerate(entries)}
        number |= {entry.code: at for at, entry in enumerate(entries)}
        # pandas writes 12.0 in a column of parents that has gaps.
        number = {f"{code}.0": at for code, at in number.items() if code.isdecimal()} | number
        links = [
            (at, number.get(self._codes.get(parent, parent), -1))
            for at, entry in enumerate(entries)
            for parent in entry.parents
        ]
        child, parent = np.unique(np.array(links, np.int32).reshape(-1, 2), axis=0).T
        known = (parent >= 0) & (parent != child)
        names = [{entry.label: True} | entry.names for entry in entries]
        scheme = ConceptScheme(
            strings(entry.code for entry in entries),
            strings(entry.definition for entry in entries),
            offsets_of(np.array([len(own) for own in names])),
            strings(name for own in names for name in own),
            np.array([exact for own in names for exact in own.values()], bool),
            child[known],
            parent[known],
        )
        left_out = self.left_out + Counter(
            obsolete=len(self._obsolete - self.entries.keys()),
            unnamed=len(self.entries) - len(entries),
            other_languages=self.other_languages.total(),
            unknown_parents=sum(parent < 0 for _, parent in links),
        )
        sizes = {"concepts": len(scheme), "names": len(scheme.name), "parents": len(scheme.child)}
        return scheme, sizes | {"left_out": dict(left_out)}

    def _nothing_usable(self) -> InvalidInput:
        if self.other_languages:
            present = ", ".join(language for language, _ in self.other_languages.most_common(20))
            return InvalidInput(
                "wrong_vocabulary_language",
                f"The vocabulary's names are in {present}, and the corpus's language is "
                f"{self.language or 'not known yet'}. Set `language` to the one to take.",
            )
        return InvalidInput(
            "empty_vocabulary",
            "The files hold no current concept with a name. Send SKOS with skos:prefLabel, OBO with [Term] "
            "stanzas, or a table with the columns code and name.",
        )


def check_size(names: int) -> None:
    if names > MAX_NAMES:
        raise LimitExceeded(
            "vocabulary_too_large",
            f"A vocabulary holds up to {MAX_NAMES:,} names. Upload its branches apart.",
        )
