"""A thesaurus as a SKOS concept scheme, in Turtle."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import orjson

from termloom_services.export.delimited import text_chunks
from termloom_services.results.thesaurus import entry_id
from termloom_shared.plain import Json

_PREFIXES = """\
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dct: <http://purl.org/dc/terms/> .
"""


def skos_chunks(
    entries: Iterable[Json], base: str, language: str, title: str, licence: str | None, sources: Sequence[str]
) -> Iterator[bytes]:
    """A concept for each entry. Its synonyms are alternative labels, and its inflections hidden ones."""
    concepts = {entry["id"]: entry for entry in entries}
    broader, related = _relations(concepts)

    def labels(kind: str, texts: Iterable[str]) -> list[str]:
        return [f"skos:{kind}Label {_literal(text)}@{language}" for text in sorted(texts)]

    def concept(name: str) -> str:
        entry = concepts[name]
        preferred = {entry["headword"]}
        alternative = {item["term"] for item in entry["related"] if item["type"] == "synonym"} - preferred
        statements = [
            *labels("pref", preferred),
            *labels("alt", alternative),
            *labels("hidden", set(entry["forms"]) - preferred - alternative),
            *(f"skos:broader :{other}" for other in sorted(broader[name])),
            *(f"skos:related :{other}" for other in sorted(related[name])),
        ]
        return " ;\n    ".join([f"\n:{name} a skos:Concept", "skos:inScheme :scheme", *statements]) + " .\n"

    facts = [("title", title), ("rights", licence), *(("source", source) for source in sources)]
    scheme = [
        ":scheme a skos:ConceptScheme",
        *(f"dct:{name} {_literal(text)}" for name, text in facts if text),
    ]
    yield (f"{_PREFIXES}@prefix : <{base}> .\n\n" + " ;\n    ".join(scheme) + " .\n").encode()
    ordered = sorted(concepts, key=lambda name: (concepts[name]["headword"].casefold(), name))
    yield from text_chunks(map(concept, ordered))


def _relations(concepts: dict[str, Json]) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Adds concepts for suggestions that have no entry. SKOS forbids `related` along the hierarchy."""
    spelled = {entry["headword"]: name for name, entry in reversed(concepts.items())}
    links = []
    for name, entry in list(concepts.items()):
        for item in entry["related"]:
            if item["type"] != "synonym":
                other = entry_id(item["term"], entry["pos"])
                other = other if other in concepts else spelled.setdefault(item["term"], other)
                concepts.setdefault(other, {"headword": item["term"], "forms": [], "related": []})
                links.append((-item["score"], name, other, item["type"]))
    broader: dict[str, set[str]] = defaultdict(set)
    related: dict[str, set[str]] = defaultdict(set)
    for _, name, other, kind in sorted(links):
        low, high = (name, other) if kind == "broader" else (other, name)
        if kind in ("broader", "narrower") and low not in _lineage(broader, high):
            broader[low].add(high)
    lineages = {name: _lineage(broader, name) for name in concepts}
    for _, name, other, _kind in links:
        if other not in lineages[name] and name not in lineages[other]:
            related[name].add(other)
            related[other].add(name)
    return broader, related


def _lineage(broader: dict[str, set[str]], name: str) -> set[str]:
    """The concept and all its ancestors."""
    found, frontier = {name}, {name}
    while frontier := {parent for child in frontier for parent in broader[child]} - found:
        found |= frontier
    return found


def _literal(text: str) -> str:
    return orjson.dumps(text).decode()  # JSON's escapes are all valid in Turtle.
