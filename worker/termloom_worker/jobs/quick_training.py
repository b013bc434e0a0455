"""Publishes a preliminary model, which serves on request while the first build goes on."""

from termloom_shared.plain import Json
from termloom_worker.drafting import build_model
from termloom_worker.running import RunningJob
from termloom_worker.shards import stored_shards


def run(job: RunningJob) -> Json:
    shards = stored_shards(job, job.params["shards"])
    build_model(job, shards, job.params["revision"], {"quick": True}, preliminary=True)
    return {}
