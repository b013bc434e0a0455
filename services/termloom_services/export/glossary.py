"""A glossary as a table, or as concepts to publish."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from termloom_services.export.concept_ids import unused_id
from termloom_services.export.files import Export, table_export
from termloom_services.results.concepts import Concept
from termloom_services.results.glossary import COLUMNS
from termloom_services.results.thesaurus import entry_id
from termloom_shared.plain import Json, SetNode
from termloom_shared.spelling import term_key

_DEFINITION = COLUMNS.get_field_index("definition")
_FLAT_COLUMNS = COLUMNS.set(_DEFINITION, pa.field("definition", pa.string())).insert(
    _DEFINITION + 1, pa.field("document", pa.string())
)


def export_table(concepts: Iterable[Json], format: str) -> Export:
    """In CSV and Parquet, a definition and its document have a column each."""
    return table_export(concepts if format == "jsonl" else map(_flat, concepts), _FLAT_COLUMNS, format)


def published_concepts(rows: Iterable[Json], sets: Sequence[SetNode]) -> list[Concept]:
    """With the sets above them. One that is called as a concept is that concept."""
    concepts: list[Concept] = []
    placings: list[tuple[Concept, str | None]] = []
    used: set[str] = set()

    def add(label: str, **fields: Any) -> Concept:
        concepts.append(Concept(unused_id(entry_id(label, "NOUN"), used), label, **fields))
        used.add(concepts[-1].id)
        return concepts[-1]

    for row in map(_flat, rows):
        codes = [row["code"]] if row["code"] else []
        new = add(
            row["term"], names=row["aliases"], forms=row["forms"], definition=row["definition"], codes=codes
        )
        placings += ((new, name) for name in row["member_of"])
    by_name = {term_key(name): one for one in reversed(concepts) for name in (*one.forms, one.label)}
    nodes, classes = {node.name: node for node in sets}, dict[str, Concept]()
    for narrower, name in placings:
        if name is None or (node := nodes.get(name)) is None:
            continue  # The top, or a set that has been deleted or renamed this moment.
        if name not in classes:
            if (key := term_key(node.label)) not in by_name:
                by_name[key] = add(node.label)
            classes[name] = found = by_name[key]
            found.definition, found.anchor = found.definition or node.description, found.anchor or node.anchor
            placings.append((found, node.broader))
        narrower.broader.append(classes[name].id)
    return concepts


def _flat(concept: Json) -> Json:
    definition = concept["definition"] or {}
    return concept | {"definition": definition.get("text"), "document": definition.get("document")}
