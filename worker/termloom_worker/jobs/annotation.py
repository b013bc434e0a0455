"""Tags and parses the chosen sentences of one shard."""

from termloom_services.analysis.shards import annotate
from termloom_shared.ledger.params import AnnotationParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import ShardLayers
from termloom_worker.analyzers import corpus_analyzer
from termloom_worker.annotating import annotated_sentences, unpack
from termloom_worker.running import RunningJob
from termloom_worker.shards import stored_shards


def run(job: RunningJob, params: AnnotationParams) -> Json:
    [shard] = stored_shards(job, [params.shard])
    tokens = shard.tokens()
    wanted = unpack(params.sentences, len(tokens.sentences)) & ~annotated_sentences(shard, tokens)
    if not wanted.any():
        return {"sentences": 0}
    analyzer = corpus_analyzer(job)
    layers = annotate(analyzer, shard.documents(), tokens, wanted, job.progress("parsing"))
    artifact = job.store(layers, "layers")
    with job.write() as session:
        session.add(ShardLayers(shard_id=shard.record.id, artifact_id=artifact.id))
        return job.finish(session, {"sentences": int(wanted.sum())})
