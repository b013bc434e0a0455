"""Makes a model of the analysed shards and publishes it."""

from termloom_shared.cleanup import clean_corpus
from termloom_shared.errors import Conflict
from termloom_shared.ledger.params import TrainingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.upgrades import start_upgrades
from termloom_worker.drafting import build_model
from termloom_worker.jobs.preprocessing import snapshot
from termloom_worker.purging import purge_results
from termloom_worker.refresh import refresh_orders
from termloom_worker.running import RunningJob
from termloom_worker.shards import stored_shards


def run(job: RunningJob, params: TrainingParams) -> Json:
    taken = snapshot(job)
    shards = stored_shards(job, taken["shards"])
    if any(shard.record.tokens_id is None for shard in shards):
        raise Conflict(
            "not_preprocessed",
            f"Corpus {job.corpus.name} has documents that are not preprocessed. Run a build instead.",
        )
    model = build_model(job, shards, taken["revision"], params.as_json(TrainingParams), preliminary=False)
    job.fan_out_over_records(
        "refresh",
        "updating results",
        lambda session: refresh_orders(session, session.get_one(CorpusRecord, job.corpus_id), model),
    )
    with job.write() as session:
        start_upgrades(session, job.backends.ledger, job.corpus_id)
    purge_results(job, model)
    clean_corpus(job.backends, job.corpus_id)
    return {"model": {"number": model.number, "settings": model.settings, **model.summary}}
