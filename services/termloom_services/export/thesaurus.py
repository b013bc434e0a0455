"""Writes a thesaurus in any of its formats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from termloom_services.corpus.concepts.links import Doubt
from termloom_services.export.concept_scheme import SchemeBuilder
from termloom_services.export.files import Export, table_export
from termloom_services.export.mythes import mythes_archive
from termloom_services.export.skos import SchemeHeader
from termloom_services.export.synonyms import SynonymRules, synonym_rules
from termloom_services.export.tei import tei_chunks
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_shared.plain import Json, SetNode

_SURE_BROADER = 0.9
_ENGINE_DOUBT = Doubt.ORDINARY_WORD.name.lower()
_PAIR_COLUMNS = pa.schema(
    {
        **dict.fromkeys(("id", "headword", "pos", "term", "type", "kind"), pa.string()),
        "sense": pa.int32(),
        "score": pa.float64(),
        "sure": pa.bool_(),
        "accepted": pa.bool_(),
    }
)


@dataclass(frozen=True)
class ThesaurusExport:
    """What of a thesaurus is published."""

    edited: EditedThesaurus
    min_score: float | None = None  # It adds guesses to rules and concepts, and thins out the entries.
    accepted: bool = False  # Only what people have accepted.

    def entries(self) -> Iterator[Json]:
        for entry in self._all_entries():
            if related := list(filter(self._is_wanted, entry["related"])):
                yield _as_in_alt(entry, related) if self.edited.is_alt else entry | {"related": related}

    def rules(self) -> SynonymRules:
        stop_words = frozenset(self.edited.thesaurus.stop_words)
        if not self.accepted:
            return synonym_rules(self.edited.entries(), stop_words, self.min_score, self.edited.is_alt)
        entries = (
            entry | {"related": [item | {"sure": item["accepted"]} for item in entry["related"]]}
            for entry in self.edited.entries()
        )
        return synonym_rules(entries, stop_words)

    def scheme(self, sets: Sequence[SetNode] = (), glossary: Sequence[Json] = ()) -> SchemeBuilder:
        """`glossary` is what people have said there."""
        edits = self.edited.edits
        scheme = SchemeBuilder(
            map(_as_concepts_have_it, self._all_entries()), self._is_published, self.edited.thesaurus.words
        )
        scheme.add_sets(sets, lambda *keys: not getattr(edits.between(*keys), "accepted", True))
        scheme.add_glossary(glossary)
        return scheme

    def with_sources(self, imprint: SchemeHeader) -> SchemeHeader:
        return replace(imprint, sources=[*imprint.sources, *self.edited.thesaurus.sources])

    def file(self, format: str, imprint: SchemeHeader) -> Export:
        """In the formats that hold entries."""
        language = self.edited.thesaurus.language
        if format == "tei":
            about = language, imprint.title, imprint.licence, self.with_sources(imprint).sources
            chunks = tei_chunks(self.entries(), sum(1 for _ in self.entries()), *about)
            return Export(chunks, "application/tei+xml", "tei")
        if format == "mythes":
            archive, left_out = mythes_archive(self.entries(), language)
            return Export([archive], "application/zip", "zip", left_out)
        pairs = (entry | item for entry in self.entries() for item in entry["related"])
        return table_export(self.entries() if format == "jsonl" else pairs, _PAIR_COLUMNS, format)

    def _all_entries(self) -> Iterator[Json]:
        """Nobody has accepted the text's definitions."""
        return (entry | {"definition": None} if self.accepted else entry for entry in self.edited.entries())

    def _is_wanted(self, item: Json) -> bool:
        return item["accepted"] if self.accepted else item["score"] >= (self.min_score or 0)

    def _is_published(self, item: Json) -> bool:
        if self.accepted or item["accepted"]:
            return item["accepted"]
        is_sure = item["sure"] or (item["type"] in ("broader", "narrower") and item["score"] >= _SURE_BROADER)
        return is_sure or (self.min_score is not None and item["score"] >= self.min_score)


def _as_concepts_have_it(entry: Json) -> Json:
    """NO is surely nitric oxide, though a search engine must not know it."""
    related = [item | {"sure": True} if item["doubt"] == _ENGINE_DOUBT else item for item in entry["related"]]
    return entry | {"related": related}


def _as_in_alt(entry: Json, related: list[Json]) -> Json:
    entry = entry | {"related": [{name: item[name] for name in item if name != "doubt"} for item in related]}
    return {name: value for name, value in entry.items() if name != "definition"}
