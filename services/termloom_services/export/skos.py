"""Concepts as a SKOS concept scheme, in Turtle."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import orjson

from termloom_services.export.delimited import text_chunks
from termloom_services.export.files import Export
from termloom_services.results.concepts import Concept

_PREFIXES = """\
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dct: <http://purl.org/dc/terms/> .
"""


@dataclass(frozen=True)
class SchemeHeader:
    """What an exported file says about itself."""

    title: str
    base: str  # The IRI that SKOS ids are appended to.
    licence: str | None = None
    sources: Sequence[str] = ()


def skos_export(
    concepts: Sequence[Concept],
    language: str,
    imprint: SchemeHeader,
    left_out: int = 0,
    with_tops: bool = True,
) -> Export:
    """A link that would close a cycle is left out: that of the later concept."""
    return Export(_chunks(concepts, language, imprint, with_tops), "text/turtle", "ttl", left_out)


def _chunks(
    concepts: Sequence[Concept], language: str, imprint: SchemeHeader, with_tops: bool
) -> Iterator[bytes]:
    broader, related = _relations(concepts)
    ordered = sorted(concepts, key=lambda concept: (concept.label.casefold(), concept.id))

    def texts(predicate: str, values: Iterable[str]) -> list[str]:
        return [f"skos:{predicate} {_literal(text)}@{language}" for text in sorted(values)]

    def described(concept: Concept) -> str:
        name, alternative = concept.id, {*concept.names, *concept.guesses} - {concept.label}
        is_top = with_tops and not broader[name]
        statements = [
            *["skos:topConceptOf :scheme"] * is_top,
            *texts("prefLabel", [concept.label]),
            *texts("altLabel", alternative),
            *texts("hiddenLabel", set(concept.forms) - {concept.label} - alternative),
            *texts("definition", filter(None, [concept.definition])),
            *(f"skos:notation {_literal(code)}" for code in sorted(set(concept.codes))),
            *(f"skos:broader :{other}" for other in sorted(broader[name])),
            *(f"skos:related :{other}" for other in sorted(related[name])),
            *(f"dct:replaces :{other}" for other in sorted(concept.replaces)),
        ]
        block = " ;\n    ".join([f"\n:{name} a skos:Concept", "skos:inScheme :scheme", *statements]) + " .\n"
        return block + f":scheme skos:hasTopConcept :{name} .\n" * is_top

    facts = [("title", imprint.title), ("rights", imprint.licence), *(("source", s) for s in imprint.sources)]
    scheme = [
        ":scheme a skos:ConceptScheme",
        *(f"dct:{name} {_literal(text)}" for name, text in facts if text),
    ]
    yield (f"{_PREFIXES}@prefix : <{imprint.base}> .\n\n" + " ;\n    ".join(scheme) + " .\n").encode()
    yield from text_chunks(map(described, ordered))


def _relations(concepts: Sequence[Concept]) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """SKOS forbids `related` along the hierarchy."""
    broader: dict[str, set[str]] = defaultdict(set)
    related: dict[str, set[str]] = defaultdict(set)
    for concept in concepts:
        for parent in concept.broader:
            if concept.id not in _lineage(broader, parent):
                broader[concept.id].add(parent)
    lineages = {concept.id: _lineage(broader, concept.id) for concept in concepts}
    for concept in concepts:
        for other in concept.related:
            if other not in lineages[concept.id] and concept.id not in lineages[other]:
                related[concept.id].add(other)
                related[other].add(concept.id)
    return broader, related


def _lineage(broader: dict[str, set[str]], name: str) -> set[str]:
    """The concept and all its ancestors."""
    found, frontier = {name}, {name}
    while frontier := {parent for child in frontier for parent in broader[child]} - found:
        found |= frontier
    return found


def _literal(text: str) -> str:
    return orjson.dumps(text).decode()  # JSON's escapes are all valid in Turtle.
