"""A glossary as a table, or as concepts to publish."""

from collections.abc import Iterable

import pyarrow as pa

from termloom_services.export.files import Export, table_export
from termloom_services.results.concepts import Concept
from termloom_services.results.glossary import COLUMNS
from termloom_services.results.thesaurus import entry_id
from termloom_shared.plain import Json

_DEFINITION = COLUMNS.get_field_index("definition")
_FLAT_COLUMNS = COLUMNS.set(_DEFINITION, pa.field("definition", pa.string())).insert(
    _DEFINITION + 1, pa.field("document", pa.string())
)


def export_table(concepts: Iterable[Json], format: str) -> Export:
    """In CSV and Parquet, a definition and its document have a column each."""
    return table_export(concepts if format == "jsonl" else map(_flat, concepts), _FLAT_COLUMNS, format)


def published_concepts(concepts: Iterable[Json]) -> list[Concept]:
    return [
        Concept(
            entry_id(one["term"], "NOUN"),
            one["term"],
            one["aliases"],
            one["forms"],
            one["definition"],
            [one["code"]] if one["code"] else [],
        )
        for one in map(_flat, concepts)
    ]


def _flat(concept: Json) -> Json:
    definition = concept["definition"] or {}
    return concept | {"definition": definition.get("text"), "document": definition.get("document")}
