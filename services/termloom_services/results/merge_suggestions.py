"""Names that may belong to a set's members."""

from collections.abc import Iterator, Sequence

from termloom_services.results.concepts import Concepts
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.members import phrases_of
from termloom_services.results.merging import JudgedMembers
from termloom_services.results.pair_questions import likely_pairs
from termloom_shared.plain import Json

_LEAST_CHANCE = 0.1


def merge_suggestions(
    edited: EditedThesaurus, concepts: Concepts, members: Sequence[Json], judged: JudgedMembers
) -> Iterator[Json]:
    """The likeliest first. Each `headword` is a member's label; `term` is another's if `is_member`."""
    names, split = phrases_of(members), judged.split_terms()
    owners = (member for member in members for _ in range(1 + len(member["aliases"])))
    member_of = dict(zip(concepts.keys(names), owners, strict=True))
    excluded, seen = set(concepts.keys(judged.excluded())), set()
    for pair, _ in likely_pairs(edited, edited.thesaurus.words.holds(names)):
        if pair["score"] < _LEAST_CHANCE:
            return
        first, second = concepts.keys([pair["headword"], pair["term"]])
        member, other = member_of.get(first), member_of.get(second)
        if member is None or member is other or second in excluded or concepts.are_apart(first, second):
            continue
        labels = member["term"], other["term"] if other else pair["term"]
        codes = {member["code"], other and other["code"]} - {None}
        if frozenset(labels) not in seen and len(codes) < 2 and not (other and split.intersection(labels)):
            seen.add(frozenset(labels))
            yield {"headword": labels[0], "term": labels[1], "score": pair["score"], "is_member": bool(other)}
