"""Writes a thesaurus in any of its formats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from termloom_services.export.files import Export, table_export
from termloom_services.export.mythes import mythes_archive
from termloom_services.export.synonyms import elasticsearch_chunks, solr_chunks, synonym_rules
from termloom_services.export.tei import tei_chunks
from termloom_services.export.thesaurus_skos import skos_chunks
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_shared.plain import Json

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
class ThesaurusMetadata:
    """What an exported thesaurus says about itself."""

    title: str
    base: str  # The IRI that SKOS ids are appended to.
    licence: str | None = None
    sources: Sequence[str] = ()


def export_thesaurus(
    edited: EditedThesaurus, format: str, metadata: ThesaurusMetadata, min_score: float | None = None
) -> Export:
    """`min_score` adds to the rules for a search engine, and thins out every other format."""
    thesaurus = edited.thesaurus
    if format in ("solr", "elasticsearch"):
        rules = synonym_rules(edited.entries(), frozenset(thesaurus.stop_words), min_score)
        if format == "solr":
            return Export(solr_chunks(rules, metadata.title), "text/plain", "txt", rules.left_out)
        return Export(elasticsearch_chunks(rules), "application/json", "json", rules.left_out)

    def entries() -> Iterator[Json]:
        for entry in edited.entries():
            if related := [item for item in entry["related"] if item["score"] >= (min_score or 0)]:
                yield {**entry, "related": related}

    about = thesaurus.language, metadata.title, metadata.licence, [*metadata.sources, *thesaurus.sources]
    pairs = ({**entry, **item} for entry in entries() for item in entry["related"])
    match format:
        case "tei":
            return Export(
                tei_chunks(entries(), sum(1 for _ in entries()), *about), "application/tei+xml", "tei"
            )
        case "skos":
            return Export(skos_chunks(entries(), metadata.base, *about), "text/turtle", "ttl")
        case "mythes":
            archive, left_out = mythes_archive(entries(), thesaurus.language)
            return Export([archive], "application/zip", "zip", left_out)
    return table_export(entries() if format == "jsonl" else pairs, _PAIR_COLUMNS, format)
