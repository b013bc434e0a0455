"""Preprocessing, then training."""

from termloom_shared.ledger.params import BuildParams
from termloom_shared.plain import Json
from termloom_worker.encoders import chosen_encoder
from termloom_worker.jobs import preprocessing, training
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: BuildParams) -> Json:
    job.remember(
        "has its encoder", lambda: chosen_encoder(job, params.encoder)
    )  # Fails before the long work.
    preprocessed, trained = preprocessing.run(job, params), training.run(job, params)
    return {**preprocessed, **trained, "notes": preprocessed["notes"] + trained["notes"]}
