"""A thesaurus as people have edited it. Edits are pairs of texts, so they apply to every regeneration."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge

import numpy as np

from termloom_services.annotation import Pos
from termloom_services.results.thesaurus import Link, ThesaurusTables, blank_entry, suggestion
from termloom_shared.plain import Json
from termloom_shared.spelling import fold, term_key


@dataclass(frozen=True)
class Edit:
    """It holds in both directions. Without a `type`, an accepted pair keeps the suggested one."""

    headword: str
    term: str
    accepted: bool
    type: str | None = None
    as_typed: bool = False  # An added "arms" is not taken for "arm".
    any_case: bool = False  # "VAN" is the corpus's van, unless it has that acronym.


class EditedThesaurus:
    """A generated thesaurus, read with people's judgements applied."""

    def __init__(self, thesaurus: ThesaurusTables, edits: Sequence[Edit] = ()) -> None:
        """Of two edits of one pair, the later holds."""
        self.thesaurus = thesaurus
        self._edits: dict[str, dict[str, Edit]] = defaultdict(dict)
        any_case = {number for number, edit in enumerate(edits) if edit.any_case}
        pairs = thesaurus.words.base_pairs([(edit.headword, edit.term) for edit in edits], any_case)
        for edit, bases in zip(edits, pairs, strict=True):
            headword, term = (edit.headword, edit.term) if edit.as_typed else bases
            inverse = edit.type and Link[edit.type.upper()].inverse.type
            # An added "mri" is the corpus's MRI.
            first, second = (
                term_key(base if fold(base) == fold(word) else word)
                for word, base in zip((headword, term), bases, strict=True)
            )
            self._edits[first][second] = Edit(headword, term, edit.accepted, edit.type)
            self._edits[second][first] = Edit(term, headword, edit.accepted, inverse)
        self._casings = {fold(key): key for key in self._edits}

    def entries(self) -> Iterator[Json]:
        """All that suggest something, by headword; of one spelling, the commonest part of speech first."""
        thesaurus, rows = self.thesaurus, self.thesaurus.headwords()
        terms = thesaurus.words.term.take(rows).to_pylist()
        ordered = sorted(zip(map(fold, terms), rows.tolist(), map(term_key, terms), strict=True))
        untouched = np.array([row for _, row, key in ordered if key not in self._edits], np.int32)
        changed = (
            entry
            for key in sorted(self._edits, key=fold)
            for entry in self._entries_of(key)
            if entry["related"]
        )
        return merge(thesaurus.entries(untouched), changed, key=lambda entry: fold(entry["headword"]))

    def entries_at(self, rows: np.ndarray) -> Iterator[Json]:
        for entry in self.thesaurus.entries(rows):
            if (key := term_key(entry["headword"])) in self._edits:
                entry = next(edited for edited in self._entries_of(key) if edited["id"] == entry["id"])
            yield entry

    def rejected(self, word: str) -> list[str]:
        edits = self._edits.get(self._key_of(word), {})
        return [edit.term for edit in edits.values() if not edit.accepted]

    def lookup(self, word: str, limit: int = 20, within: np.ndarray | None = None) -> list[Json]:
        """The entries of a word in any of its forms. `within` masks the rows that may be answers."""
        thesaurus, words = self.thesaurus, self.thesaurus.words
        rows = list(dict.fromkeys(words.find([word], all_forms=True)[1].tolist()))
        terms = [words.term[row].as_py() for row in rows]
        row_of = dict(zip(zip(terms, words.pos[rows].tolist(), strict=True), rows, strict=True))
        keys = dict.fromkeys([term_key(word), *(map(term_key, terms) if terms else [self._key_of(word)])])
        entries = []
        for entry in (entry for key in keys for entry in self._entries_of(key)):
            row = row_of.get((entry["headword"], Pos[entry["pos"] or "UNKNOWN"]))
            if row is None and entry["count"]:  # Another part of speech, which lacks this form.
                continue
            related = entry["related"]
            if within is not None:
                position, found = words.find([item["term"] for item in related])
                related = [related[number] for number in np.unique(position[within[found]])]
            if row is not None and (within is not None or not related):
                key = term_key(entry["headword"])
                seen = {key, *self._edits.get(key, ()), *(term_key(item["term"]) for item in related)}
                near = thesaurus.closest(
                    row, thesaurus.listed if within is None else within, limit + len(seen)
                )
                related = related + [item for item in near if term_key(item["term"]) not in seen]
            if related or row is not None:
                entries.append({**entry, "related": related[:limit]})
        return entries

    def _key_of(self, word: str) -> str:
        """That of its base form. A word that only the edits know is found in any casing."""
        words = self.thesaurus.words
        key = term_key(words.base_forms([word], any_case=[] if term_key(word) in self._edits else [0])[0])
        return key if key in self._edits or len(words.find([word])[0]) else self._casings.get(fold(key), key)

    def _entries_of(self, key: str) -> list[Json]:
        """Those whose headword is exactly this one, with its edits."""
        found = self.thesaurus.entries(np.unique(self.thesaurus.words.find([key])[1]))
        entries = [entry for entry in found if term_key(entry["headword"]) == key]
        for other, edit in self._edits.get(key, {}).items():
            entries = entries or [blank_entry(edit.headword, None)]
            suggesting = [e for e in entries if any(term_key(item["term"]) == other for item in e["related"])]
            for entry in suggesting or entries[:1]:
                _apply(entry, other, edit)
        return entries


def _apply(entry: Json, other: str, edit: Edit) -> None:
    related = entry["related"]
    suggested = next((item for item in related if term_key(item["term"]) == other), None)
    related[:] = [item for item in related if term_key(item["term"]) != other]
    if edit.accepted:
        if suggested is None or edit.type not in (None, suggested["type"]):
            link = Link[(edit.type or "synonym").upper()]
            suggested = suggestion(edit.term, 1, link, sense=link == Link.SYNONYM and 1)
        accepted = {**suggested, "score": 1.0, "accepted": True, "sure": suggested["type"] == "synonym"}
        related.insert(sum(item["accepted"] for item in related), accepted)
