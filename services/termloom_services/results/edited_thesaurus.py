"""A thesaurus as people have edited it. Edits are pairs of texts, so they apply to every regeneration."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import groupby, islice

import numpy as np

from termloom_services.annotation import Pos
from termloom_services.results.pair_edits import Edit, PairEdits
from termloom_services.results.synonym_ranking import taught
from termloom_services.results.thesaurus import Link, ThesaurusTables, blank_entry, suggestion
from termloom_shared.plain import Json, SetNode
from termloom_shared.spelling import fold, term_key

_KEYS_AT_ONCE = 2048


class EditedThesaurus:
    """A generated thesaurus, read with people's judgements applied and learnt from."""

    def __init__(
        self,
        thesaurus: ThesaurusTables,
        edits: Sequence[Edit] = (),
        sets: Sequence[SetNode] = (),
        is_alt: bool = False,
    ) -> None:
        """Of two edits of one pair, the later holds. With the method alt, nothing follows from an edit."""
        self.is_alt = is_alt
        self.edits = PairEdits(thesaurus, edits, sets)
        self.thesaurus = _taught(thesaurus, self.edits.judged)
        self._edits = _as_said(self.edits) if is_alt else self.edits.of
        self._casings = {fold(key): key for key in self._edits}

    def entries(self) -> Iterator[Json]:
        """All that suggest something, by headword; of one spelling, the commonest part of speech first."""
        thesaurus, rows = self.thesaurus, self.thesaurus.headwords()
        terms = thesaurus.words.term.take(rows).to_pylist()
        ordered = sorted(zip(map(fold, terms), rows.tolist(), map(term_key, terms), strict=True))
        untouched = np.array([row for _, row, key in ordered if key not in self._edits], np.int32)
        changed = (entry for entry in self._entries_of(sorted(self._edits, key=fold)) if entry["related"])
        return merge(thesaurus.entries(untouched), changed, key=lambda entry: fold(entry["headword"]))

    def entries_at(self, rows: np.ndarray) -> Iterator[Json]:
        entries = list(self.thesaurus.entries(rows))
        keys = {term_key(entry["headword"]) for entry in entries} & self._edits.keys()
        edited = {entry["id"]: entry for entry in self._entries_of(keys)}
        return (edited.get(entry["id"], entry) for entry in entries)

    def rejected(self, word: str) -> list[str]:
        edits = self._edits.get(self.key_of(word), {})
        return [edit.term for edit in edits.values() if not (edit.accepted or edit.if_suggested)]

    def suggestions(self, pairs: Sequence[tuple[str, str]]) -> list[Json | None]:
        """For pairs of headwords, what the first one's entries say of the second; a synonym by preference."""
        wanted = [(term_key(headword), term_key(term)) for headword, term in pairs]
        found: dict[tuple[str, str], Json | None] = dict.fromkeys(wanted)
        for entry in self._entries_of({key for key, _ in wanted}):
            key = term_key(entry["headword"])
            for item in entry["related"]:
                pair = key, term_key(item["term"])
                if pair in found and (not (known := found[pair]) or _strength(item) > _strength(known)):
                    found[pair] = item
        return [found[pair] for pair in wanted]

    def lookup(self, word: str, limit: int = 20, within: np.ndarray | None = None) -> list[Json]:
        """The entries of a word in any of its forms. `within` masks the rows that may be answers."""
        thesaurus, words = self.thesaurus, self.thesaurus.words
        rows = list(dict.fromkeys(words.find([word], all_forms=True)[1].tolist()))
        terms = [words.term[row].as_py() for row in rows]
        row_of = dict(zip(zip(terms, words.pos[rows].tolist(), strict=True), rows, strict=True))
        keys = dict.fromkeys([term_key(word), *(map(term_key, terms) if terms else [self.key_of(word)])])
        entries = []
        for entry in self._entries_of(keys):
            row = row_of.get((entry["headword"], Pos[entry["pos"] or "UNKNOWN"]))
            if row is None and entry["count"]:  # Another part of speech, which lacks this form.
                continue
            related = entry["related"]
            if within is not None:
                position, found = words.find([item["term"] for item in related])
                related = [related[number] for number in np.unique(position[within[found]])]
            if row is not None and (within is not None or all("set" in item for item in related)):
                key = term_key(entry["headword"])
                seen = {key, *self._edits.get(key, ()), *(term_key(item["term"]) for item in related)}
                near = thesaurus.closest(
                    row, thesaurus.listed if within is None else within, limit + len(seen)
                )
                related = related + [item for item in near if term_key(item["term"]) not in seen]
            if related or row is not None:
                entries.append({**entry, "related": related[:limit]})
        return entries

    def key_of(self, word: str) -> str:
        """That of its base form. A word that only the edits know is found in any casing."""
        words = self.thesaurus.words
        key = term_key(words.base_forms([word], any_case=[] if term_key(word) in self._edits else [0])[0])
        return key if key in self._edits or len(words.find([word])[0]) else self._casings.get(fold(key), key)

    def _entries_of(self, keys: Iterable[str]) -> Iterator[Json]:
        """Those whose headword is exactly one of these, with their edits."""
        rest = iter(keys)
        while batch := list(islice(rest, _KEYS_AT_ONCE)):
            generated = defaultdict(list)
            for entry in self.thesaurus.entries(np.unique(self.thesaurus.words.find(batch)[1])):
                generated[term_key(entry["headword"])].append(entry)
            for key in batch:
                yield from _edited(generated[key], self._edits[key]) if key in self._edits else generated[key]


def _as_said(edits: PairEdits) -> dict[str, dict[str, Edit]]:
    """Oldest first."""
    said: dict[str, dict[str, Edit]] = {}
    for key, own in reversed(edits.of.items()):
        for other, edit in reversed(own.items()):
            if not (edit.follows or edit.if_suggested):
                said.setdefault(key, {})[other] = edit
    return said


def _taught(tables: ThesaurusTables, judged: list[Edit]) -> ThesaurusTables:
    rows: list[dict[int, list[int]]] = []
    for words in ([edit.headword for edit in judged], [edit.term for edit in judged]):
        found = zip(*(column.tolist() for column in tables.words.find(words)), strict=True)
        rows.append({at: [row for _, row in own] for at, own in groupby(found, lambda one: one[0])})
    examples = [
        (first, second, judged[at].joins)
        for at, own in rows[0].items()
        for first in own
        for second in rows[1].get(at, ())
    ]
    return taught(tables, *np.array(examples, np.int32).reshape(-1, 3).T)


def _strength(item: Json) -> tuple[bool, bool]:
    return item["sure"], item["type"] == "synonym"


def _edited(entries: list[Json], edits: dict[str, Edit]) -> list[Json]:
    """A pair that no entry suggests goes to the first."""
    entries = entries or [blank_entry(next(iter(edits.values())).headword, None)]
    suggested = [{term_key(item["term"]): item for item in reversed(entry["related"])} for entry in entries]
    related = [
        [item for item in entry["related"] if term_key(item["term"]) not in edits] for entry in entries
    ]
    for other, edit in edits.items():
        if edit.accepted:
            suggesting = [at for at, items in enumerate(suggested) if other in items]
            for at in suggesting or ([] if edit.if_suggested else [0]):
                related[at].append(_accepted(suggested[at].get(other), edit))
    return [
        entry | {"related": sorted(items, key=_place)} for entry, items in zip(entries, related, strict=True)
    ]


def _accepted(suggested: Json | None, edit: Edit) -> Json:
    if suggested is None or edit.type not in (None, suggested["type"]):
        link = Link[(edit.type or "synonym").upper()]
        suggested = suggestion(edit.term, 1, link, sense=link == Link.SYNONYM and 1)
    origin = {name: value for name, value in (("set", edit.set), ("follows", edit.follows)) if value}
    return (
        suggested
        | origin
        | {
            "score": round(edit.score, 3),
            "accepted": not edit.follows,
            "sure": suggested["type"] == "synonym",
            "doubt": None,
        }
    )


def _place(item: Json) -> int:
    """A set's many members must not crowd the synonyms out of a lookup."""
    if item["type"] == "synonym":
        return 0 if item["accepted"] else 1 if item["sure"] else 2
    return (3 if "set" in item else 0) if item["accepted"] else 4
