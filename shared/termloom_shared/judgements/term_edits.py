"""Turns what a user asks of a set into the edits of one change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from termloom_shared.errors import InvalidInput
from termloom_shared.judgements.log import ACCEPT, REJECT, UNDECIDED, VERDICTS, Edits
from termloom_shared.judgements.subjects import fold_subject
from termloom_shared.judgements.terms import JudgedTerms, by_folded, tidy_term
from termloom_shared.plain import Json
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.spelling import term_key

# An imported term must outlast the next PUT, and the undoing of a growth.
_FLEETING = (ChangeKind.LIST, ChangeKind.GROWTH)


def named_terms(request: Json, fields: Sequence[str] = VERDICTS) -> Iterator[str]:
    """Those in the fields, and those that are merged or kept apart from others."""
    for field in fields:
        yield from request.get(field, ())
    for merge in request.get("merge", ()):
        yield from (merge["label"], *merge.get("terms", ()))
    yield from (member for member, _ in request.get("apart", ()))


def judging(current: JudgedTerms, request: Json) -> Edits:
    """A verdict is kept even if it changes nothing: it must hold when someone else undoes theirs."""
    edits: dict[str, Json] = {}

    def edit_of(term: str, casings: dict[str, list[str]]) -> Json:
        key = current.referred_to(term, edits)
        if key in edits or key in current.entries:
            return edits.setdefault(key, {})
        if others := casings.get(fold_subject(key)):
            return edits[others[0]]
        raise InvalidInput("unknown_member", f"{term!r} is not in the set. Accept or reject it first.")

    for verdict in VERDICTS:
        for term in request.get(verdict, ()):
            _decide(edits, current, term, verdict)
    for term in request.get("split", ()):
        edit_of(term, {}).update(label=None, parent=None)
    _merge(edits, current, request.get("merge", ()))
    for member, other in request.get("apart", ()):
        edit, earlier = edit_of(member, {}), current.entries.get(current.referred_to(member), {})
        so_far = (earlier | edit).get("apart", [])
        edit["apart"] = list(dict.fromkeys([*so_far, tidy_term(other)]))
        _separate(edits, current, current.referred_to(member, edits), current.referred_to(other, edits))
    if weights := request.get("weights"):
        casings = by_folded(edits)
        for term, weight in weights.items():
            edit_of(term, casings)["weight"] = weight
    forgotten = dict.fromkeys(current.referred_to(term, edits) for term in request.get("forget", ()))
    if both := next((key for key in forgotten if key in edits), None):
        raise _contradiction(both)
    return {**edits, **{key: None for key in forgotten if key in current.entries}}


def following(current: JudgedTerms, edits: Edits, held: Edits) -> Edits:
    """Aliases share their member's fate, unless the same change says otherwise of them.

    So do those that were rejected or left undecided with it, which thus come back when it is accepted again.
    """
    implied: Edits = {}
    for key, entry in current.entries.items():
        parent, own = entry.get("parent"), edits.get(key, {})
        if (
            parent == key
            or parent not in edits
            or key in held
            or own is None
            or {"verdict", "label"} & own.keys()
        ):
            continue
        of_member = edits[parent]
        is_alias = entry["verdict"] == ACCEPT == current.verdict(parent)
        if of_member is None:
            if is_alias or entry.get("follows"):
                implied[key] = None
        elif "verdict" in of_member and (
            entry.get("follows") or (is_alias and of_member["verdict"] != ACCEPT)
        ):
            kept = {name: entry[name] for name in ("term", "label", "parent")}
            implied[key] = own | kept | {"verdict": of_member["verdict"], "follows": True}
    return implied and implied | following(current, edits | implied, held)  # An alias may have aliases.


def listing(before: Edits, request: Json) -> Edits:
    """How the given list differs from the one before."""
    verdicts = {ACCEPT: request["members"], REJECT: request.get("rejected", ())}
    wanted = judging(JudgedTerms({}), request | verdicts)
    return {key: wanted.get(key) for key in before | wanted if wanted.get(key) != before.get(key)}


def adding(current: JudgedTerms, wanted: Edits, kind: ChangeKind) -> tuple[Edits, list[str]]:
    """Of a list that nobody has looked through, the edits that overturn nobody's yes or no.

    Also gives the terms on which the set disagrees with the list. A rejected member's aliases are among them.
    """
    decided = {
        key: entry["verdict"]
        for key, entry in current.entries.items()
        if entry["verdict"] != UNDECIDED and entry["source"] != ChangeKind.GROWTH
    }
    edits: Edits = {}
    overruled = []
    for key, edit in wanted.items():
        assert edit, "A list forgets nothing."
        entry, standing = current.entries.get(key), decided.get(key) or decided.get(edit.get("parent", key))
        if standing not in (None, edit["verdict"]):
            overruled.append(edit["term"])
        elif (
            entry is None
            or (kind == ChangeKind.IMPORT and entry["source"] in _FLEETING)
            or any(entry.get(name) != value for name, value in edit.items() if name != "term")
        ):
            edits[key] = edit
    return edits, overruled


def _decide(edits: dict[str, Json], current: JudgedTerms, term: str, verdict: str) -> Json:
    key = current.subject_of(term)
    edit = edits.setdefault(key, {})
    edit.setdefault("term", current.entries[key]["term"] if key in current.entries else tidy_term(term))
    if edit.setdefault("verdict", verdict) != verdict:
        raise _contradiction(term)
    return edit


def _merge(edits: dict[str, Json], current: JudgedTerms, merges: Sequence[Json]) -> None:
    groups: dict[str, list[str]] = defaultdict(list)
    for key, entry in current.entries.items() if merges else ():
        if entry["verdict"] == ACCEPT:
            groups[current.group_of(key)].append(entry["term"])
    for merge in merges:
        label, named = tidy_term(merge["label"]), [merge["label"], *merge.get("terms", ())]
        keys = list(map(current.subject_of, named))
        # A member brings its aliases along, and an alias that becomes the label its whole group.
        keys += [current.group_of(keys[0])] if current.verdict(keys[0]) == ACCEPT else []
        codes = (current.entries[key].get("code") for key in keys if key in groups)
        code = merge["code"] if "code" in merge else next(filter(None, codes), None)
        names = [*named, *(alias for key in keys for alias in groups.get(key, ()))]
        joined = set(map(term_key, names))
        for term in names:
            edit = _decide(edits, current, term, ACCEPT)
            if apart := current.entries.get(current.subject_of(term), {}).get("apart"):
                edit["apart"] = [other for other in apart if term_key(other) not in joined]
            if edit.get("parent") not in (None, keys[0]):
                raise InvalidInput(
                    "conflicting_labels",
                    f"{term!r} is merged under both {edit['label']!r} and {label!r}. Give it one label.",
                )
            edit |= {"label": label, "parent": keys[0]}
        if code or "code" in merge:
            edits[keys[0]]["code"] = code


def _separate(edits: dict[str, Json], current: JudgedTerms, key: str, other: str) -> None:
    """Of two names of one member, the second becomes a member of its own, unless it is the label."""
    merged_under = {edits.get(one, {}).get("parent") for one in (key, other)}
    if key == other or (len(merged_under) == 1 and None not in merged_under):
        raise _contradiction(other)
    are_members = current.verdict(key) == current.verdict(other) == ACCEPT
    if are_members and (group := current.group_of(key)) == current.group_of(other):
        edits.setdefault(key if other == group else other, {}).update(label=None, parent=None)


def _contradiction(term: str) -> InvalidInput:
    return InvalidInput(
        "conflicting_judgements", f"{term!r} is judged in two ways at once. Name it only once."
    )
