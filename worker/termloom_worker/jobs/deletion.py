"""Deletes documents by id, by a filter on their meta, or by both."""

from collections import defaultdict

import numpy as np
from sqlalchemy import update

from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.filters import matching_rows
from termloom_services.reading.masking import Mask
from termloom_shared.documents import entries_named, later_parts, live_rows, remove_documents
from termloom_shared.ledger.params import DeletionParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import live_shards
from termloom_shared.records.jobs import JobRecord
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: DeletionParams) -> Json:
    mask = Mask(job.corpus.mask, job.corpus.mask_patterns, job.corpus.mask_key)
    masked = {one: mask.id(one) for one in params.ids}
    ids, where = list({*masked, *masked.values()}), params.where
    rows: dict[str, set[int]] = defaultdict(set)
    with job.read() as session:
        shards = live_shards(session, job.corpus_id)
        named = list(entries_named(session, job.corpus_id, ids))
        for entry in [*named, *later_parts(session, job.corpus_id, {entry.id: 1 for entry in named})]:
            rows[entry.shard_id].add(entry.row)
    for done, shard in enumerate(shards if where else ()):
        job.progress("filtering")(done, len(shards))
        with job.read() as session:
            candidates = rows[shard.id] if ids else set(live_rows(session, shard))
        if candidates:
            table = job.load(DocumentTable, shard.documents_id).table
            rows[shard.id] = set(matching_rows(table, np.array(sorted(candidates)), where).tolist())
    known = {entry.id for entry in named}
    unknown = sorted(stored for one, stored in masked.items() if known.isdisjoint((one, stored)))
    with job.write() as session:
        remove_documents(session, job.corpus_id, {shard: found for shard, found in rows.items() if found})
        # The ids and the filter may name the very person who is being erased.
        session.execute(update(JobRecord).filter_by(id=job.record.id).values(params={}))
        return job.finish(session, {"deleted": sum(map(len, rows.values())), "unknown": unknown})
