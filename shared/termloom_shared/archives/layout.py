"""What an archive holds."""

from sqlalchemy import Table

from termloom_shared.ownership import OWNERS
from termloom_shared.records.base import Record

HEADER = "termloom.json"

TABLES = Record.metadata.tables
CORPORA, ARTIFACTS, MODELS, SHARDS, DOCUMENTS, TOMBSTONES = (
    TABLES[name] for name in ("corpora", "artifacts", "models", "shards", "documents", "tombstones")
)
# Jobs and holds describe one server's work. Artifacts go along as far as the rest needs them.
# An import works the judged subjects out from the changes.
CONTENTS = [table for table in OWNERS if table.name not in ("jobs", "holds", "artifacts", "subject_buckets")]


def rows_file(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def artifact_folder(artifact_id: str) -> str:
    return f"artifacts/{artifact_id}"
