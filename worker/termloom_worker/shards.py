"""Loads and stores shards."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from sqlalchemy import select

from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.annotation import Layers, Tokens
from termloom_services.corpus.documents import DocumentTable
from termloom_shared.plain import digest
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import Shard, ShardLayers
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


def assembled_text(job: RunningJob, shards: Sequence[StoredShard], source_id: str | None = None) -> Artifact:
    """The shards as one `Text`, assembled unless it is already stored."""
    recipe = text_recipe(shards)
    if found := job.reuse(recipe):
        return found
    text = assemble((job.corpus.analyzer_pin or {})["language"], [shard.annotated() for shard in shards])
    return job.store(text, "text", recipe, source_id)


def text_recipe(shards: Sequence[StoredShard]) -> str:
    return digest("text", [(shard.record.tokens_id, shard.layer_ids) for shard in shards])
