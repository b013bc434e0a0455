"""Deletes documents by id, by their file, by a filter on their meta, or by several of these."""

from collections import defaultdict

import numpy as np

from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.filters import matching_rows
from termloom_services.reading.containers import uncompressed_name
from termloom_services.reading.documents import clean_name
from termloom_shared.documents import (
    entries_from,
    entries_named,
    later_parts,
    live_rows,
    remove_documents,
)
from termloom_shared.ledger.params import DeletionParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import live_shards
from termloom_worker.masking import mask_of
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: DeletionParams) -> Json:
    mask = mask_of(job.corpus)
    masked = {one: mask.id(one) for one in params.ids}
    files = {name: mask.id(name) for name in (uncompressed_name(clean_name(one)) for one in params.files)}
    ids, where = list({*masked, *masked.values()}), params.where
    rows: dict[str, set[int]] = defaultdict(set)
    known: set[str | None] = set()
    known_files: set[str] = set()
    with job.read() as session:
        shards = live_shards(session, job.corpus_id) if where else []
        for entry, names in entries_from(session, job.corpus_id, {*files, *files.values()}):
            rows[entry.shard_id].add(entry.row)
            known_files |= names
            if entry.id == entry.file:  # It may have parts that were corrected by themselves.
                ids.append(entry.id)
        for entry in [*entries_named(session, job.corpus_id, ids), *later_parts(session, job.corpus_id, ids)]:
            rows[entry.shard_id].add(entry.row)
            known |= {entry.id, entry.part_of}
    for done, shard in enumerate(shards):
        job.progress("filtering")(done, len(shards))
        with job.read() as session:
            candidates = rows[shard.id] if masked or files else set(live_rows(session, shard))
        if candidates:
            table = job.load(DocumentTable, shard.documents_id).table
            rows[shard.id] = set(matching_rows(table, np.array(sorted(candidates)), where).tolist())
    unknown = [stored for one, stored in masked.items() if known.isdisjoint((one, stored))]
    unknown += [stored for one, stored in files.items() if known_files.isdisjoint((one, stored))]
    with job.write() as session:
        remove_documents(session, job.corpus_id, {shard: found for shard, found in rows.items() if found})
        return job.finish(session, {"deleted": sum(map(len, rows.values())), "unknown": sorted(unknown)})
