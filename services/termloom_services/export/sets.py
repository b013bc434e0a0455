"""Sets, their mentions and a corpus's terms as files."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import pyarrow as pa

from termloom_services.export.delimited import jsonl_chunks, text_chunks
from termloom_services.export.files import Export, table_export
from termloom_services.export.synonyms import SynonymRules, synonym_rules
from termloom_services.results.members import phrases_of
from termloom_services.results.pair_edits import merged_pairs
from termloom_shared import exact_json
from termloom_shared.plain import Json

_SYNONYM = {"type": "synonym", "sure": True, "score": 1.0}
_STRINGS = pa.list_(pa.string())
_MEMBER_COLUMNS = pa.schema(
    {
        "term": pa.string(),
        "aliases": _STRINGS,
        "code": pa.string(),
        "weight": pa.float64(),
        "source": pa.string(),
        "forms": _STRINGS,
        "count": pa.int64(),
    }
)
_MENTION_COLUMNS = pa.schema(
    {
        "member": pa.string(),
        "code": pa.string(),
        "text": pa.string(),
        "document": pa.string(),
        "start": pa.int64(),
        "end": pa.int64(),
        "sentence": pa.string(),
        "sentence_start": pa.int64(),
        "meta": pa.string(),
        "confidence": pa.float64(),
    }
)
_SUGGESTION_COLUMNS = pa.schema(
    {"suggested_code": pa.string(), "suggested_name": pa.string(), "suggested_score": pa.float64()}
)
_TERM_COLUMNS = pa.schema(
    {"term": pa.string(), "forms": _STRINGS, "count": pa.int64(), "kind": pa.string(), "complete": pa.bool_()}
)


def member_rules(members: Iterable[Json], stop_words: Collection[str]) -> SynonymRules:
    """Each member's names are synonyms."""
    entries = (
        {
            "headword": first,
            "related": [_SYNONYM | {"term": second, "accepted": linked.isdisjoint((first, second))}],
        }
        for member in members
        for linked in [set(member["linked"])]
        for first, second in merged_pairs([member["term"], *member["aliases"]])
    )
    return synonym_rules(entries, stop_words)


def export_members(name: str, members: Sequence[Json], format: str) -> Export:
    if format == "spacy":
        return Export(jsonl_chunks(_ruler_patterns(name, members)), "application/x-ndjson", "patterns.jsonl")
    if format == "text":
        lines = (f"{phrase}\n" for phrase in phrases_of(members))
        return Export(text_chunks(lines), "text/plain", "txt")
    return table_export(members, _MEMBER_COLUMNS, format)


def export_mentions(mentions: Iterable[Json], format: str, coded: bool = False) -> Export:
    """Of `coded` ones, a table has the best suggestion in columns of its own."""
    columns = _MENTION_COLUMNS
    if coded and format != "jsonl":
        columns, mentions = pa.schema([*columns, *_SUGGESTION_COLUMNS]), map(_with_best_code, mentions)
    if format == "parquet":  # Documents' fields have no common schema.
        mentions = (mention | {"meta": exact_json.dumps(mention["meta"]).decode()} for mention in mentions)
    return table_export(mentions, columns, format)


def _with_best_code(mention: Json) -> Json:
    best: Json = next(iter(mention["suggested_codes"]), {})
    return mention | {f"suggested_{name}": best.get(name) for name in ("code", "name", "score")}


def export_terms(terms: Iterable[Json], format: str) -> Export:
    return table_export(terms, _TERM_COLUMNS, format)


def _ruler_patterns(name: str, members: Sequence[Json]) -> Iterator[Json]:
    """Strings rather than token lists, so that the reader's own tokenizer cuts them."""
    for member in members:
        # spaCy joins label and id with "||".
        identifier = (member["code"] or member["term"]).replace("||", "|_|")
        for phrase in (member["term"], *member["aliases"], *member["forms"]):
            yield {"label": name, "pattern": phrase, "id": identifier}
