"""Keeps the id that a concept was once published under, whatever becomes of its label."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from termloom_services.results.concepts import Concept
from termloom_services.results.thesaurus import entry_id
from termloom_shared.plain import digest
from termloom_shared.spelling import term_key


@dataclass(frozen=True)
class PublishedIds:
    """By the hashes of names, so that it holds no text that a deletion would have to take out."""

    by_label: dict[str, str]
    by_name: dict[str, str]  # Of alternative labels, which have the weaker claim.


def stable_ids(concepts: Sequence[Concept], before: PublishedIds) -> tuple[list[Concept], PublishedIds]:
    """A concept `replaces` those that were published under its other names and have no successor."""
    labels = [[_hash(name) for name in (one.anchor, one.label) if name] for one in concepts]
    names = [sorted(map(_hash, set(one.names) - {one.label})) for one in concepts]
    claims = (
        (before.by_label, [own[:1] for own in labels]),
        (before.by_label, labels),
        (before.by_label, names),
        (before.by_name, labels),
    )
    ids: dict[str, str] = {}
    taken: set[str] = set()
    for known, hashes in claims:
        for concept, own in zip(concepts, hashes, strict=True):
            free = (known[one] for one in own if one in known and known[one] not in taken)
            if concept.id not in ids and (name := next(free, None)):
                ids[concept.id] = name
                taken.add(name)
    used = taken | {
        *before.by_label.values(),
        *before.by_name.values(),
    }  # An id never comes to mean something else.
    for concept in (one for one in concepts if one.id not in ids):
        ids[concept.id] = name = unused_id(concept.id, used)
        used.add(name)

    # An earlier label keeps only the claim of a name, so that it cannot take the id from the present one.
    by_label = {one: name for one, name in before.by_label.items() if name not in taken}
    by_name = before.by_name | {one: name for one, name in before.by_label.items() if name in taken}
    renamed = []
    current: dict[str, str] = {}
    for concept, own in zip(concepts[::-1], labels[::-1], strict=True):
        current |= dict.fromkeys(own, ids[concept.id])  # Of two with one label, the first keeps it.
    for concept, own, label in zip(concepts, names, labels, strict=True):
        by_name |= dict.fromkeys(own, ids[concept.id])
        renamed.append(
            replace(
                concept,
                id=ids[concept.id],
                broader=[ids[one] for one in concept.broader],
                related=[ids[one] for one in concept.related],
                replaces=sorted({by_label[one] for one in (*own, *label) if one in by_label}),
            )
        )
    by_label |= current
    return renamed, PublishedIds(by_label, {one: by_name[one] for one in by_name.keys() - current.keys()})


def unused_id(name: str, used: Container[str]) -> str:
    while name in used:
        name = entry_id(name, None)
    return name


def _hash(name: str) -> str:
    return digest(term_key(name))[:16]
