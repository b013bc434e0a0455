"""What the judgements of a set add up to: its terms, members and rounds."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from functools import cached_property

from termloom_shared.judgements.log import ACCEPT, REJECT, UNDECIDED
from termloom_shared.judgements.mention_edits import is_mention
from termloom_shared.judgements.subjects import Judgement, fold_subject
from termloom_shared.plain import Json
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.spelling import term_key

_LIST, _GROWTH = ChangeKind.LIST.value, ChangeKind.GROWTH.value


def tidy_term(term: str) -> str:
    return " ".join(unicodedata.normalize("NFC", term).split())


def is_answer(edit: Json | None) -> bool:
    """A yes, no or undecided. Merging accepts terms too, but answers no proposal."""
    return bool(edit and "verdict" in edit and "label" not in edit)


def listed_edit(judgements: list[Judgement]) -> Json | None:
    """What the list of the last POST or PUT says of a term."""
    for _, _, kind, _, edit in reversed(judgements):
        if edit is None or kind == _LIST:
            return edit
    return None


def term_state(judgements: list[Judgement]) -> Json:
    """What people judged overrides what was listed, and that what was grown."""
    grown: Json = {}
    listed: Json = {}
    judged: Json = {}
    answers: Json = {}
    for _, _, kind, round, edit in judgements:
        if edit is None:
            listed = {}
            if kind != _LIST:
                grown, judged = {}, {}
            continue
        if round and is_answer(edit):
            answers[str(round)] = edit["verdict"]
        if "verdict" in edit:
            edit = {**edit, "source": kind}
        if kind == _LIST:
            listed = edit
        elif kind == _GROWTH:
            grown = edit
        else:
            if "verdict" in edit:
                judged.pop("follows", None)
            judged |= edit
    state = {**grown, **listed, **judged}
    if "verdict" not in state:
        state = {}
    if answers:  # A round keeps its answers on terms that were forgotten since.
        state["answers"] = answers
    return state


class JudgedTerms:
    """The terms of a set, or some of its groups.

    A term's fields are `term`, `verdict` and `source`, and perhaps `weight` and `code`. One that was merged
    has the `label` of its member, and the label's subject as `parent`. It `follows` if it got its verdict
    through that member, and `apart` lists terms that are no synonyms of it. `same_as` maps terms to the
    casing of them that is here.
    """

    def __init__(self, states: dict[str, Json], same_as: dict[str, str] | None = None) -> None:
        self._states, self._same_as = states, same_as or {}
        self.entries = {
            subject: state
            for subject, state in states.items()
            if "verdict" in state and not is_mention(state)
        }

    def subject_of(self, term: str) -> str:
        """The subject that a verdict on the term is about."""
        subject = term_key(term := self._same_as.get(term, term))
        # The conversion from format 1 keeps terms apart that have one key today, so the spelling comes first.
        for key in self._casings.get(fold_subject(subject), ()) if self.entries else ():
            if tidy_term(term) in (self.entries[key]["term"], self._label(key)):
                return key
        return subject

    def referred_to(self, term: str, others: Container[str] = ()) -> str:
        """Like `subject_of`, but a term that is neither here nor among `others` may be in another casing."""
        subject = self.subject_of(term)
        if subject in self.entries or subject in others:
            return subject
        return self._casings.get(fold_subject(subject), [subject])[0]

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
            if (group := self.group_of(key)) not in members:
                head = self.entries[group]
                members[group] = {
                    "term": self._label(group),
                    "aliases": [],
                    "code": head.get("code"),
                    "weight": head.get("weight", 1.0),
                    "source": head["source"],
                }
            if key != group:
                members[group]["aliases"].append(entry["term"])
        return list(members.values())

    def excluded(self) -> list[str]:
        return [entry["term"] for entry in self.entries.values() if entry["verdict"] != ACCEPT]

    def split_terms(self) -> set[str]:
        """Those that were made members of their own, which nothing merges again by itself."""
        return {entry["term"] for entry in self.entries.values() if entry.get("label", "") is None}

    def pairs_apart(self) -> list[tuple[str, str]]:
        return [(entry["term"], other) for entry in self.entries.values() for other in entry.get("apart", ())]

    def mentions(self) -> list[Json]:
        """The single mentions that have a verdict, oldest first."""
        return list(filter(is_mention, self._states.values()))

    def group_of(self, key: str) -> str:
        """The subject of a term's preferred label. An alias whose label is not accepted stands alone.

        A label may have become an alias itself, while this term was rejected or by a change that was redone.
        """
        chain = [key]
        while (parent := self.entries[chain[-1]].get("parent")) and self.verdict(parent) == ACCEPT:
            if parent in chain:
                return min(chain[chain.index(parent) :])
            chain.append(parent)
        return chain[-1]

    def rounds(self) -> list[Json]:
        answers: dict[int, Counter[str]] = defaultdict(Counter)
        for state in self._states.values():
            for number, verdict in state["answers"].items() if "answers" in state else ():
                answers[int(number)][verdict] += 1
        rounds = []
        for number, counts in sorted(answers.items()):
            decided = counts[ACCEPT] + counts[REJECT]
            acceptance = round(counts[ACCEPT] / decided, 4) if decided else None
            rounds.append({"round": number, **named_counts(counts), "acceptance": acceptance})
        return rounds

    def _label(self, key: str) -> str:
        entry = self.entries[key]
        return entry["label"] if entry.get("parent") == key else entry["term"]

    @cached_property
    def _casings(self) -> dict[str, list[str]]:
        return by_folded(self.entries)


def named_counts(counts: Counter[str]) -> Json:
    return {"accepted": counts[ACCEPT], "rejected": counts[REJECT], "undecided": counts[UNDECIDED]}


def by_folded(subjects: Iterable[str]) -> dict[str, list[str]]:
    casings: dict[str, list[str]] = {}
    for subject in subjects:
        casings.setdefault(fold_subject(subject), []).append(subject)
    return casings
