"""What a set's changes add up to.

Undoing a change leaves it out of the replay, so whatever anyone did afterwards stays as it is.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from termloom_shared.plain import Json
from termloom_shared.records.sets import ChangeKind, SetChange

ACCEPT, REJECT, UNDECIDED = VERDICTS = ("accept", "reject", "undecided")

Edits = dict[str, Json | None]


def tidy_term(term: str) -> str:
    return " ".join(unicodedata.normalize("NFC", term).split())


def term_key(term: str) -> str:
    """Judgements are stored by text, whatever its case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", term).casefold().split())


def is_answer(edit: Json | None) -> bool:
    """A yes, no or undecided. Merging accepts terms too, but answers no proposal."""
    return bool(edit and "verdict" in edit and "label" not in edit)


class Judgements:
    """A term's fields are term, verdict and source, and perhaps weight, label and code."""

    def __init__(self, changes: Iterable[SetChange] = ()) -> None:
        self._guessed: dict[str, Json] = {}
        self.listed: dict[str, Json] = {}
        self._judged: dict[str, Json] = {}
        self._order: dict[str, None] = {}
        self._rounds: dict[int, dict[str, str]] = defaultdict(dict)
        for change in changes:
            self._apply(change)

    @cached_property
    def entries(self) -> dict[str, Json]:
        """By key, oldest first. What people judged overrides what was listed, and that what was grown."""
        layered = (
            (key, self._guessed.get(key, {}) | self.listed.get(key, {}) | self._judged.get(key, {}))
            for key in self._order
        )
        return {key: entry for key, entry in layered if "verdict" in entry}

    def verdict(self, key: str) -> str | None:
        return self.entries.get(key, {}).get("verdict")

    def terms(self, verdict: str) -> list[str]:
        return [entry["term"] for entry in self.entries.values() if entry["verdict"] == verdict]

    def weights(self) -> dict[str, float]:
        return {
            entry["term"]: entry["weight"] for entry in self.entries.values() if entry.get("weight", 1) != 1
        }

    def members(self) -> list[Json]:
        """Accepted terms, with those that were merged as the aliases of one member."""
        members: dict[str, Json] = {}
        for key, entry in self.entries.items():
            if entry["verdict"] != ACCEPT:
                continue
            group = self.group_of(key)
            head = self.entries[group]
            member = members.setdefault(
                group,
                {
                    "term": head["label"]
                    if head.get("label") and term_key(head["label"]) == group
                    else head["term"],
                    "aliases": [],
                    "code": head.get("code"),
                    "weight": head.get("weight", 1.0),
                    "source": head["source"],
                },
            )
            if key != group:
                member["aliases"].append(entry["term"])
        return list(members.values())

    def group_of(self, key: str) -> str:
        """The key of a term's preferred label. An alias whose label has left the set stands alone."""
        label = self.entries[key].get("label")
        return term_key(label) if label and self.verdict(term_key(label)) == ACCEPT else key

    def rounds(self) -> list[Json]:
        rounds = []
        for number, verdicts in sorted(self._rounds.items()):
            counts = Counter(verdicts.values())
            decided = counts[ACCEPT] + counts[REJECT]
            rounds.append(
                {
                    "round": number,
                    "accepted": counts[ACCEPT],
                    "rejected": counts[REJECT],
                    "undecided": counts[UNDECIDED],
                    "acceptance": round(counts[ACCEPT] / decided, 4) if decided else None,
                }
            )
        return rounds

    def _apply(self, change: SetChange) -> None:
        for key, edit in change.edits.items():
            if edit is None:
                self.listed.pop(key, None)
                if change.kind != ChangeKind.LIST:
                    self._judged.pop(key, None)
                    self._guessed.pop(key, None)
                continue
            self._order[key] = None
            if "verdict" in edit:
                edit = edit | {"source": change.kind}
            if change.round and is_answer(edit):
                self._rounds[change.round][key] = edit["verdict"]
            if change.kind == ChangeKind.LIST:
                self.listed[key] = edit
            elif change.kind == ChangeKind.GROWTH:
                self._guessed[key] = edit
            else:
                self._judged[key] = self._judged.get(key, {}) | edit
