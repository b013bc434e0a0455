"""Finds the relations that are frequent between two kinds of argument."""

from termloom_services.relations.suggestions import suggest_relations
from termloom_shared.plain import Json
from termloom_worker.models import StoredModel
from termloom_worker.relations import current_arguments, definition_of
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    model, definition = StoredModel(job), definition_of(job.params, current_arguments(job, job.params))
    return {**suggest_relations(model, definition, job.params["limit"]), "model": model.label()}
