"""Loads and stores shards."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from sqlalchemy import select

from termloom_services.analysis.assembly import AnnotatedShard
from termloom_services.annotation import Layers, Tokens
from termloom_services.arrays import tables
from termloom_services.corpus.documents import DocumentTable
from termloom_shared.plain import Json, digest
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import ModelShard, Shard, ShardLayers
from termloom_worker.running import RunningJob


@dataclass(frozen=True)
class StoredShard:
    """A shard's record, with the layers that it had when it was looked up."""

    job: RunningJob
    record: Shard
    layer_ids: list[str]

    def documents(self) -> pa.Table:
        return self.job.load(DocumentTable, self.record.documents_id).table

    def tokens(self) -> Tokens:
        return self.job.load(Tokens, self.record.tokens_id or "")

    def layers(self) -> list[Layers]:
        return [self.job.load(Layers, layer_id) for layer_id in self.layer_ids]

    def annotated(self, dropped: Sequence[int] = ()) -> AnnotatedShard:
        return AnnotatedShard(self.documents(), self.tokens(), self.layers(), dropped)


def stored_shards(job: RunningJob, shard_ids: Sequence[str]) -> list[StoredShard]:
    with job.read() as session:
        records = session.scalars(select(Shard).where(Shard.id.in_(shard_ids)).order_by(Shard.position)).all()
        layers: dict[str, list[str]] = {record.id: [] for record in records}
        links = (
            select(ShardLayers).where(ShardLayers.shard_id.in_(shard_ids)).order_by(ShardLayers.artifact_id)
        )
        for link in session.scalars(links):
            layers[link.shard_id].append(link.artifact_id)
    return [StoredShard(job, record, layers[record.id]) for record in records]


def model_shards(job: RunningJob, model_id: str) -> list[StoredShard]:
    with job.read() as session:
        shard_ids = session.scalars(select(ModelShard.shard_id).filter_by(model_id=model_id)).all()
    return stored_shards(job, shard_ids)


def described_shards(job: RunningJob, shards: Sequence[StoredShard]) -> list[Json]:
    """As `building.planning` takes them. They must have been tokenized."""
    ids = [
        one
        for shard in shards
        for one in (shard.record.documents_id, shard.record.tokens_id, *shard.layer_ids)
    ]
    with job.read() as session:
        stored = {one.id: one for one in session.scalars(select(Artifact).where(Artifact.id.in_(ids)))}
    described = []
    for shard in shards:
        documents, tokens = stored[shard.record.documents_id], stored[shard.record.tokens_id or ""]
        layers = [stored[one] for one in shard.layer_ids]
        described.append(
            {
                "documents": documents.recipe,
                "tokens": tokens.recipe,
                "layers": [one.recipe for one in layers],
                "content": digest(shard.record.position, documents.files, tokens.files),
                "annotation": sorted(digest(one.files) for one in layers),
                "position": shard.record.position,
                "size": len(job.backends.cache.open_piece(tokens, tables.load, Tokens)[0].form),
            }
        )
    return described
