"""Readies a corpus's shards for a build, and names the ones that the build will use.

Shards lose their deleted documents and keep their annotation; small ones not yet analysed are joined.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import delete, insert, select

from termloom_services.analysis.assembly import join_shards
from termloom_services.annotation import Layers
from termloom_services.corpus.documents import DocumentTable
from termloom_services.reading.packing import SMALLEST_SHARD
from termloom_shared.ledger.params import TidyingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import (
    CorpusRecord,
    DocumentEntry,
    Shard,
    ShardLayers,
    ShardState,
    live_shards,
)
from termloom_worker.analyzers import corpus_pin
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard, stored_shards


def run(job: RunningJob, params: TidyingParams) -> Json:
    with job.read() as session:
        shard_ids = [shard.id for shard in live_shards(session, job.corpus_id)]
    untidy = [group for group in _groups(stored_shards(job, shard_ids)) if _needs_rewriting(group)]
    for done, group in enumerate(untidy):
        job.progress("tidying")(done, len(untidy))
        _rewrite(job, group)
    with job.read() as session:
        shards, corpus = live_shards(session, job.corpus_id), session.get_one(CorpusRecord, job.corpus_id)
    return {"shards": [shard.id for shard in shards], "revision": corpus.revision}


def _groups(shards: list[StoredShard]) -> Iterator[list[StoredShard]]:
    group: list[StoredShard] = []
    characters = 0
    for shard in shards:
        characters += shard.record.characters
        if group and (group[0].record.tokens_id or shard.record.tokens_id or characters > SMALLEST_SHARD):
            yield group
            group, characters = [], shard.record.characters
        group.append(shard)
    if group:
        yield group


def _needs_rewriting(group: list[StoredShard]) -> bool:
    return len(group) > 1 or group[0].record.live_rows < group[0].record.rows


def _rewrite(job: RunningJob, group: list[StoredShard]) -> None:
    old_ids = [shard.record.id for shard in group]
    with job.read() as session:
        kept = [
            session.execute(
                select(DocumentEntry.__table__)
                .where(DocumentEntry.shard_id == shard_id)
                .order_by(DocumentEntry.row)
            ).all()
            for shard_id in old_ids
        ]
    entries = [entry for shard_entries in kept for entry in shard_entries]
    rows = [np.array([entry.row for entry in shard_entries], np.int64) for shard_entries in kept]
    replacement, layers_id = _store_kept(job, group, rows) if entries else (None, None)
    with job.write() as session:
        session.execute(delete(DocumentEntry).where(DocumentEntry.shard_id.in_(old_ids)))
        for shard_id in old_ids:
            session.get_one(Shard, shard_id).state = ShardState.RETIRED
        if replacement:
            session.add(replacement)
            session.flush()
            moved = [
                {**entry._asdict(), "shard_id": replacement.id, "row": row}
                for row, entry in enumerate(entries)
            ]
            session.connection().execute(insert(DocumentEntry), moved)
            if layers_id:
                session.add(ShardLayers(shard_id=replacement.id, artifact_id=layers_id))


def _store_kept(
    job: RunningJob, group: list[StoredShard], rows: list[np.ndarray]
) -> tuple[Shard, str | None]:
    table = pa.concat_tables(shard.documents().take(kept) for shard, kept in zip(group, rows, strict=True))
    first = group[0]
    shard = Shard(
        corpus_id=job.corpus_id,
        position=group[-1].record.position,
        state=ShardState.LIVE,
        rows=len(table),
        live_rows=len(table),
        characters=pc.sum(pc.utf8_length(table["text"])).as_py(),
        documents_id=job.store(DocumentTable(table), "documents").id,
    )
    if not first.record.tokens_id:
        return shard, None
    dropped = np.setdiff1d(np.arange(first.record.rows), rows[0]).tolist()
    text = join_shards(corpus_pin(job.corpus).language, [first.annotated(dropped)])
    shard.tokens_id = job.store(text.tokens, "tokens").id
    layers = Layers(text.tags, text.entities, text.parses)
    return shard, job.store(layers, "layers").id if first.layer_ids else None
