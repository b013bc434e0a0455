"""Preprocessing, then training."""

from termloom_shared.plain import Json
from termloom_worker.jobs import preprocessing, training
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    return {**preprocessing.run(job), **training.run(job)}
