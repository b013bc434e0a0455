"""Publishes a preliminary model, which serves on request while the first build goes on."""

from termloom_shared.ledger.params import QuickTrainingParams
from termloom_shared.plain import Json
from termloom_worker.drafting import build_model
from termloom_worker.running import RunningJob
from termloom_worker.shards import stored_shards

_MOST_CHARACTERS = 12_000_000  # Of a larger corpus it reads a sample, or it would not be quick.


def run(job: RunningJob, params: QuickTrainingParams) -> Json:
    shards = stored_shards(job, params.shards)
    step = -(-sum(shard.record.characters for shard in shards) // _MOST_CHARACTERS)
    build_model(job, shards[::step], params.revision, {"quick": True})
    return {}
