"""Suggests sets and their seeds."""

from termloom_services.sets.suggestions.suggesting import suggest_sets
from termloom_shared.ledger.params import SetSuggestionsParams
from termloom_shared.plain import Json
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: SetSuggestionsParams) -> Json:
    model = StoredModel(job)
    sets = suggest_sets(model, params.limit, params.size, params.where, job.progress("grouping"))
    # The names of classes come from the unfiltered sample.
    return {"sets": sets, "model": model.sampled_label() | model.sampled_label(params.where)}
