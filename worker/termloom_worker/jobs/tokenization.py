"""Splits one shard into sentences and tokens."""

from termloom_services.analysis.shards import tokenize
from termloom_shared.plain import Json
from termloom_shared.records.corpora import Shard
from termloom_worker.analyzers import corpus_analyzer
from termloom_worker.running import RunningJob
from termloom_worker.shards import stored_shards


def run(job: RunningJob) -> Json:
    [shard] = stored_shards(job, [job.params["shard"]])
    artifact = job.store(tokenize(corpus_analyzer(job), shard.documents()), "tokens")
    with job.write() as session:
        session.get_one(Shard, shard.record.id).tokens_id = artifact.id
        return job.finish(session, {})
