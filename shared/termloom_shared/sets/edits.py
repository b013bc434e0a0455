"""Turns what a user asks for into the edits of one change."""

from collections import defaultdict
from collections.abc import Sequence

from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json
from termloom_shared.records.sets import ChangeKind
from termloom_shared.sets.judgements import ACCEPT, REJECT, VERDICTS, Edits, Judgements, term_key, tidy_term


def judging(current: Judgements, request: Json) -> Edits:
    """A verdict is kept even if it changes nothing: it must hold when someone else undoes theirs."""
    edits: dict[str, Json] = {}
    for verdict in VERDICTS:
        for term in request.get(verdict, ()):
            _decide(edits, current, term, verdict)
    for term in request.get("split", ()):
        _amend(edits, current, term, label=None)
    _merge(edits, current, request.get("merge", ()))
    for term, weight in request.get("weights", {}).items():
        _amend(edits, current, term, weight=weight)
    forgotten = dict.fromkeys(map(term_key, request.get("forget", ())))
    if both := next((key for key in forgotten if key in edits), None):
        raise _contradiction(both)
    return {**edits, **{key: None for key in forgotten if key in current.entries}}


def listing(current: Judgements, request: Json) -> Edits:
    """How the given list differs from the one before."""
    verdicts = {ACCEPT: request["members"], REJECT: request.get("rejected", ())}
    wanted = judging(Judgements(), request | verdicts)
    before = {
        key: {name: entry[name] for name in entry if name != "source"}
        for key, entry in current.listed.items()
    }
    return {key: wanted.get(key) for key in before | wanted if wanted.get(key) != before.get(key)}


def adding(current: Judgements, request: Json, kind: ChangeKind) -> tuple[Edits, list[str]]:
    """Like `judging`, for a list that nobody has looked through: it overturns nobody's yes or no.

    Also gives the terms on which the set disagrees with the list.
    """
    edits: Edits = {}
    overruled = []
    for key, edit in judging(Judgements(), request).items():
        entry = current.entries.get(key, {})
        if edit is None:
            continue
        is_decided = entry.get("verdict") in (ACCEPT, REJECT) and entry["source"] != ChangeKind.GROWTH
        # An imported term must outlast the next PUT, and the undoing of a growth.
        is_fleeting = kind == ChangeKind.IMPORT and entry.get("source") in (
            ChangeKind.LIST,
            ChangeKind.GROWTH,
        )
        if is_decided and entry["verdict"] != edit["verdict"]:
            overruled.append(edit["term"])
        elif is_fleeting or any(entry.get(name) != value for name, value in edit.items() if name != "term"):
            edits[key] = edit
    return edits, overruled


def _decide(edits: dict[str, Json], current: Judgements, term: str, verdict: str) -> Json:
    key = term_key(term)
    spelling = current.entries[key]["term"] if key in current.entries else tidy_term(term)
    edit = edits.setdefault(key, {})
    edit.setdefault("term", spelling)
    if edit.setdefault("verdict", verdict) != verdict:
        raise _contradiction(term)
    return edit


def _amend(edits: dict[str, Json], current: Judgements, term: str, **fields: object) -> None:
    key = term_key(term)
    if key not in edits and key not in current.entries:
        raise InvalidInput("unknown_member", f"{term!r} is not in the set. Accept or reject it first.")
    edits.setdefault(key, {}).update(fields)


def _merge(edits: dict[str, Json], current: Judgements, merges: Sequence[Json]) -> None:
    groups: dict[str, list[str]] = defaultdict(list)
    for key, entry in current.entries.items() if merges else ():
        if entry["verdict"] == ACCEPT:
            groups[current.group_of(key)].append(entry["term"])
    for merge in merges:
        label, named = tidy_term(merge["label"]), [merge["label"], *merge.get("terms", ())]
        keys = list(map(term_key, named))
        # A member brings its aliases along, and an alias that becomes the label its whole group.
        keys += [current.group_of(keys[0])] if current.verdict(keys[0]) == ACCEPT else []
        codes = (current.entries[key].get("code") for key in keys if key in groups)
        code = merge["code"] if "code" in merge else next(filter(None, codes), None)
        for term in [*named, *(alias for key in keys for alias in groups.get(key, ()))]:
            edit = _decide(edits, current, term, ACCEPT)
            if edit.get("label") and term_key(edit["label"]) != keys[0]:
                raise InvalidInput(
                    "conflicting_labels",
                    f"{term!r} is merged under both {edit['label']!r} and {label!r}. Give it one label.",
                )
            edit["label"] = label
        if code or "code" in merge:
            edits[keys[0]]["code"] = code


def _contradiction(term: str) -> InvalidInput:
    return InvalidInput(
        "conflicting_judgements", f"{term!r} is judged in two ways at once. Name it only once."
    )
