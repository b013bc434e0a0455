"""Makes a model of the analysed shards, publishes it, and waits for the results that follow it."""

from dataclasses import replace

from sqlalchemy import update

from termloom_shared.database import now
from termloom_shared.errors import Conflict
from termloom_shared.ledger.params import ModelSettings, TrainingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.jobs import JobRecord
from termloom_shared.refreshing import Freshness, awaited_job
from termloom_shared.staleness import Inputs
from termloom_worker.drafting import build_model
from termloom_worker.encoders import chosen_encoder
from termloom_worker.jobs.preprocessing import snapshot, snapshot_shards
from termloom_worker.purging import purge_and_clean, purge_judgements
from termloom_worker.running import RunningJob, Suspended


def run(job: RunningJob, params: TrainingParams) -> Json:
    def publish() -> Json:
        model = train(job, params)
        with job.write() as session:
            return {"at": now(session), "number": model.number, "settings": model.settings, **model.summary}

    model = dict(job.remember("published", publish))
    failures = _await_results(job, Freshness(model.pop("at"), inputs=True))
    purge_and_clean(job)
    return {"model": model, "notes": failures}


def train(job: RunningJob, params: TrainingParams) -> CorpusModel:
    revision, shards = snapshot(job)["revision"], snapshot_shards(job)
    if any(shard.record.tokens_id is None for shard in shards):
        raise Conflict(
            "not_preprocessed",
            f"Corpus {job.corpus.name} has documents that are not preprocessed. Run a build instead.",
        )
    params = replace(params, encoder=job.remember("encoder", lambda: chosen_encoder(job, params.encoder)))
    model = build_model(job, shards, revision, params.as_json(ModelSettings), full=params.full)
    purge_judgements(job, revision)
    return model


def _await_results(job: RunningJob, wanted: Freshness) -> list[str]:
    """Their refreshes are jobs of their own, which a failure or a cancelled build does not stop."""
    ledger, waiting, failures = job.backends.ledger, False, []
    with job.write() as session:
        # They may in turn wait for a later build.
        session.execute(update(JobRecord).filter_by(id=job.record.root_id).values(lane=None))
        job.pin(session, None)
        for result in Inputs(session, job.corpus_id).results:
            try:
                waiting |= bool(awaited_job(session, ledger, job.corpus_id, result, wanted))
            except Conflict as error:
                failures.append(f"The {result.noun} {result.name} is stale: see job {error.extra['job']}.")
            if result.error and result.made_from:
                failures.append(f"The {result.noun} {result.name} has no result: {result.error['code']}.")
        if waiting:
            ledger.defer(session, job.record)
    if waiting:
        raise Suspended
    return failures
