"""Assembles a model's text anew, with the sentences that have been annotated since."""

from termloom_shared.ledger.params import AssemblyParams
from termloom_shared.plain import Json
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.shards import assembled_text, stored_shards


def run(job: RunningJob, params: AssemblyParams) -> Json:
    shards = stored_shards(job, params.shards)
    return {"text": assembled_text(job, shards, source_id=StoredModel(job).text.id).id}
