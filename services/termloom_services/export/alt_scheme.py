"""The concepts of the method alt, which has nothing sure."""

from collections.abc import Iterable

from termloom_services.results.concepts import Concept
from termloom_services.results.thesaurus import entry_id
from termloom_shared.plain import Json


def entry_concepts(entries: Iterable[Json]) -> list[Concept]:
    """One for each entry, with all its synonyms as labels, and one for each other term that is linked."""
    entries = list(entries)
    concepts = {one["id"]: Concept(one["id"], one["headword"], forms=one["forms"]) for one in entries}
    by_label = {concept.label: concept for concept in reversed(concepts.values())}
    for entry in entries:
        for item in entry["related"]:
            concept, term = concepts[entry["id"]], item["term"]
            if item["type"] == "synonym":
                concept.guesses.append(term)
            else:
                name = entry_id(term, entry["pos"])
                other = concepts.get(name) or by_label.setdefault(term, Concept(name, term))
                concept.link(concepts.setdefault(other.id, other), item["type"])
    return list(concepts.values())
