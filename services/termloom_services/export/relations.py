"""A relation's mentions or pairs as JSON Lines, CSV, Parquet or RDF."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

import pyarrow as pa

from termloom_services.export.delimited import text_chunks
from termloom_services.export.files import Export, table_export
from termloom_shared import exact_json
from termloom_shared.plain import Json

_TEXT, _COUNT = pa.string(), pa.int64()
_COLUMNS = {
    "mentions": pa.schema(
        {
            "head": _TEXT,
            "tail": _TEXT,
            "confidence": pa.float64(),
            "assertion": _TEXT,
            "pattern": _TEXT,
            "sentence": _TEXT,
            "document": _TEXT,
            "judgement": _TEXT,
            "head_member": _TEXT,
            "head_start": _COUNT,
            "head_end": _COUNT,
            "tail_member": _TEXT,
            "tail_start": _COUNT,
            "tail_end": _COUNT,
            "sentence_start": _COUNT,
            "id": _TEXT,
            "pattern_id": _TEXT,
            "meta": _TEXT,
        }
    ),
    "pairs": pa.schema(
        {
            "head": _TEXT,
            "tail": _TEXT,
            "mentions": _COUNT,
            "documents": _COUNT,
            "confidence": pa.float64(),
            "assertion": _TEXT,
            "confirmed": pa.bool_(),
            "document": _TEXT,
            "sentence": _TEXT,
        }
    ),
}
_PREFIXES = """\
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix termloom: <urn:termloom:vocabulary:> .
"""


def relation_export(
    rows: Iterable[Json], kind: str, format: str, corpus: str, relation: str, symmetric: bool = False
) -> Export:
    """`kind` says whether the rows are "mentions" or "pairs"."""
    if kind == "mentions" and format != "jsonl":
        rows = map(_flattened, rows)
    if format == "ttl":
        return Export(text_chunks(_turtle(rows, corpus, relation, symmetric)), "text/turtle", "ttl")
    return table_export(rows, _COLUMNS[kind], format)


def _flattened(mention: Json) -> Json:
    row = {**mention, "meta": _literal(mention["meta"])}
    for side in ("head", "tail"):
        row[side] = mention[side]["text"]
        row |= {f"{side}_{name}": mention[side][name] for name in ("member", "start", "end")}
    return row


def _turtle(rows: Iterable[Json], corpus: str, relation: str, symmetric: bool) -> Iterator[str]:
    """Each row is a reified statement with its evidence. Only what is affirmed is also stated as a fact."""

    def iri(kind: str, name: str) -> str:
        return f"<urn:termloom:corpus:{quote(corpus, safe='')}:{kind}:{quote(name, safe='')}>"

    predicate = iri("relation", relation)
    kinds = "rdf:Property, owl:SymmetricProperty" if symmetric else "rdf:Property"
    yield f"{_PREFIXES}\n{predicate} a {kinds} ; rdfs:label {_literal(relation)} .\n"
    labelled: set[str] = set()
    for row in rows:
        head, tail = (str(row.get(f"{side}_member", row[side])) for side in ("head", "tail"))
        for member in sorted({head, tail} - labelled):
            labelled.add(member)
            yield f"\n{iri('term', member)} rdfs:label {_literal(member)} ."
        subject, target = iri("term", head), iri("term", tail)
        if row["assertion"] == "affirmed":
            yield f"\n{subject} {predicate} {target} ."
        statements = [
            "a rdf:Statement",
            f"rdf:subject {subject}",
            f"rdf:predicate {predicate}",
            f"rdf:object {target}",
        ]
        statements += [
            f"termloom:{name} {_literal(value)}" for name, value in row.items() if value is not None
        ]
        node = iri(f"relation:{quote(relation, safe='')}:mention", row["id"]) if "id" in row else "[]"
        yield f"\n{node} " + " ;\n    ".join(statements) + " .\n"


def _literal(value: object) -> str:
    return exact_json.dumps(value).decode()  # JSON's strings, numbers and booleans are Turtle's too.
