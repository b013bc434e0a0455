"""A set's members as concepts: names that are known to be one thing are one member."""

from collections import defaultdict
from typing import Protocol

from termloom_services.results.concepts import Concepts, Key, LinkedBy, Name
from termloom_services.results.members import phrases_of
from termloom_shared.plain import Json


class JudgedMembers(Protocol):
    """What a set's own log says."""

    def members(self) -> list[Json]: ...

    def excluded(self) -> list[str]: ...

    def split_terms(self) -> set[str]: ...


def merge_members(concepts: Concepts, judged: JudgedMembers, open: bool) -> list[Json]:
    """Each with `linked`: those of its aliases that nobody merged with it in this set.

    A member also gains names that have no verdict; in a closed set, only those accepted in a thesaurus.
    It lists under `gained` those that no thesaurus has accepted. Members with different codes stay apart,
    as do the terms that were split.
    """
    members = judged.members()
    if not concepts:
        return [member | {"linked": [], "gained": []} for member in members]
    phrases = iter(concepts.keys(phrases_of(members)))
    keys = [[next(phrases) for _ in range(1 + len(member["aliases"]))] for member in members]
    names = {
        number: found
        for number, own in enumerate(keys)
        if (found := [name for key in own for name in concepts.names_of(key)])
    }
    owners: dict[Key, list[int]] = defaultdict(list)
    for number in names:
        for key in keys[number]:
            owners[key].append(number)

    groups, split = {number: [number] for number in names}, judged.split_terms()
    for number, other in _linked_members(names, owners):
        one, another = groups[number], groups[other]
        if one is another or any(members[each]["term"] in split for each in (number, other)):
            continue
        codes = {members[each]["code"] for each in (*one, *another)} - {None}
        pairs = ((a, b) for first in one for second in another for a in keys[first] for b in keys[second])
        if len(codes) < 2 and not any(concepts.are_apart(*pair) for pair in pairs):
            one += another
            groups |= dict.fromkeys(another, one)

    def preference(number: int) -> tuple[bool, bool, str]:
        member = members[number]
        return (
            not (member["aliases"] or member["code"]),
            concepts.is_secondary(keys[number][0]),
            member["term"],
        )

    taken = {*owners, *concepts.keys(judged.excluded())} if names else set()
    merged: list[Json] = []
    for number, member in enumerate(members):
        if (group := groups.get(number)) is None:
            merged.append(member | {"linked": [], "gained": []})
        elif number == min(group):
            head, *others = (members[each] for each in sorted(group, key=preference))
            linked, gained = phrases_of(others), list[str]()
            for name in (name for each in group for name in names[each]):
                is_wanted = open or name.linked_by == LinkedBy.THESAURUS
                if is_wanted and name.key not in taken:
                    taken.add(name.key)
                    linked.append(name.term)
                    gained += [name.term] * (name.linked_by != LinkedBy.THESAURUS)
            code = next(filter(None, (one["code"] for one in (head, *others))), None)
            lists = {"aliases": head["aliases"] + linked, "linked": linked, "gained": gained}
            merged.append(head | lists | {"code": code})
    return merged


def _linked_members(names: dict[int, list[Name]], owners: dict[Key, list[int]]) -> list[tuple[int, int]]:
    """People's links first, so that they win where not all can hold."""
    links = (
        (name.linked_by, number, other)
        for number, own in names.items()
        for name in own
        for other in owners.get(name.key, ())
    )
    return [(number, other) for _, number, other in sorted(links)]
