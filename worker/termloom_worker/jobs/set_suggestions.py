"""Suggests sets and their seeds."""

from termloom_services.sets.suggestions import suggest_sets
from termloom_shared.plain import Json
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    model = StoredModel(job)
    return {
        "sets": suggest_sets(model, **job.params, progress=job.progress("grouping")),
        "model": model.label(),
    }
