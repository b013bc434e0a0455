"""Stores what an archive holds. All of it becomes visible at once, or none."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sqlalchemy import Table, exc, exists, insert, select, true, update
from sqlalchemy.orm import Session

from termloom_shared.archives.layout import ARTIFACTS, CONTENTS, DOCUMENTS, SHARDS, artifact_folder
from termloom_shared.cleanup import drop_shards
from termloom_shared.errors import Conflict, InvalidInput
from termloom_shared.ledger.params import UnpackingParams
from termloom_shared.ownership import target_of
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusRecord, Shard, ShardState
from termloom_shared.schemas.builds import TrainingSettings
from termloom_worker.restoring import invalid
from termloom_worker.restoring.extraction import extract
from termloom_worker.restoring.files import check_documents, check_folder
from termloom_worker.restoring.judgements import restore_subjects
from termloom_worker.restoring.masks import ArchivedMasks
from termloom_worker.restoring.rows import ArchivedRows
from termloom_worker.running import RunningJob
from termloom_worker.uploads import UploadedFiles

_ROWS_A_TRANSACTION = 10_000
_COUNTED = {"sets": "entity_sets", "relations": "relations", "thesauri": "thesauri"}


def run(job: RunningJob, params: UnpackingParams) -> Json:
    drop_shards(job.write, job.corpus_id, Shard.state == ShardState.STAGED)
    with job.read() as session:
        _refuse_unless_empty(session, job)
    files = UploadedFiles(job, params.upload)
    if len(files.index) != 1:
        raise InvalidInput("invalid_request", "Send one archive.")
    with job.backends.cache.scratch() as folder:
        for _, path, progress in files.each("unpacking"):
            header = extract(path, folder, job.settings, progress)
        try:
            return _restore(job, folder, header, params.keep_model)
        except (exc.StatementError, OverflowError) as error:
            raise invalid("the database refuses its rows") from error


def _restore(job: RunningJob, folder: Path, header: Json, keep_model: bool) -> Json:
    rows = ArchivedRows(folder, job.corpus_id, keep_model, job.settings.max_archived_record_bytes)
    corpus, shards = rows.corpus(header["corpus"]), rows.contents.pop(SHARDS)
    masks = ArchivedMasks(header, corpus)
    if header["training"] and (faults := TrainingSettings().validate(header["training"])):
        raise invalid(f"its training settings are not valid here: {faults}")
    contents = {SHARDS: shards, **rows.contents}
    needed = {row[name] for row, name in _artifact_references(contents)}
    if keep_model:
        needed |= rows.artifacts.keys()
    for artifact_id in needed:
        if not artifact_id.isalnum():
            raise invalid("an artifact's id is not one")
        check_folder(folder / artifact_folder(artifact_id))
    for shard in shards:
        check_documents(folder / artifact_folder(shard["documents_id"]), shard, job.settings)

    new_ids = _store_artifacts(job, folder, [rows.artifacts[artifact_id] for artifact_id in needed])
    for row, name in _artifact_references(contents):
        row[name] = new_ids[row[name]]
    documents = _stage_documents(job, shards, rows.documents())
    with job.write() as session:
        _refuse_unless_empty(session, job)
        for shard in shards:
            state = ShardState.LIVE if shard["state"] == ShardState.LIVE else ShardState.RETIRED
            session.execute(update(Shard).filter_by(id=shard["id"]).values(state=state))
        for table, table_rows in rows.contents.items():
            _insert(session, table, table_rows)
        restore_subjects(session, job.corpus_id)
        if keep_model:
            _link_artifacts(session, rows.artifacts, new_ids)
        session.execute(update(CorpusRecord).filter_by(id=job.corpus_id).values(corpus))
        notes = masks.restore(session, job)
        sizes = {table.name: len(table_rows) for table, table_rows in rows.contents.items()}
        counts = {"documents": documents, **{name: sizes[table] for name, table in _COUNTED.items()}}
        return job.finish(session, {"counts": counts, "notes": notes, "training": header["training"]})


def _refuse_unless_empty(session: Session, job: RunningJob) -> None:
    for table in (table for table in CONTENTS if "corpus_id" in table.c):
        visible = Shard.state != ShardState.STAGED if table is SHARDS else true()
        if session.scalar(select(exists().where(table.c.corpus_id == job.corpus_id, visible))):
            raise Conflict(
                "corpus_not_empty",
                f"Corpus {job.corpus.name} is not empty, and an import replaces nothing. Use another name.",
            )


def _artifact_references(contents: dict[Table, list[Json]]) -> Iterator[tuple[Json, str]]:
    for table, rows in contents.items():
        for column in table.c:
            if target_of(column) is ARTIFACTS:
                yield from ((row, column.name) for row in rows if row.get(column.name) is not None)


def _store_artifacts(job: RunningJob, folder: Path, artifacts: list[Json]) -> dict[str, str]:
    """Without their recipes, by which a later build would take them for its own work."""
    new_ids, progress = {}, job.progress("storing")
    for done, row in enumerate(artifacts):
        progress(done, len(artifacts))
        new_ids[row["id"]] = job.store_folder(
            folder / artifact_folder(row["id"]), row["kind"], job.corpus_id
        ).id
    return new_ids


def _link_artifacts(session: Session, archived: dict[str, Json], new_ids: dict[str, str]) -> None:
    for old_id, row in archived.items():
        recipe = new_ids[old_id] if row["recipe"] == old_id else row["recipe"]
        links = {"recipe": recipe, "source_id": new_ids.get(row.get("source_id") or "")}
        links["results_version"] = row.get("results_version", 1)
        session.execute(update(Artifact).filter_by(id=new_ids[old_id]).values(links))


def _stage_documents(job: RunningJob, shards: list[Json], entries: Iterator[Json]) -> int:
    with job.write() as session:
        _insert(session, SHARDS, [{**shard, "state": ShardState.STAGED} for shard in shards])
    sizes, counts = {shard["id"]: shard["rows"] for shard in shards}, Counter[str]()
    while batch := list(islice(entries, _ROWS_A_TRANSACTION)):
        if not all(0 <= entry["row"] < sizes[entry["shard_id"]] for entry in batch):
            raise invalid("a document lies outside its shard")
        counts.update(entry["shard_id"] for entry in batch)
        with job.write() as session:
            _insert(session, DOCUMENTS, batch)
    if any(
        counts[shard["id"]] != shard["live_rows"] for shard in shards if shard["state"] == ShardState.LIVE
    ):
        raise invalid("documents are missing")
    return counts.total()


def _insert(session: Session, table: Table, rows: list[Json]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)
