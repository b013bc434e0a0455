"""Lays a set and its neighbours out in two dimensions."""

from termloom_services.sets.maps import map_set
from termloom_shared.ledger.params import SetMapParams
from termloom_shared.plain import Json
from termloom_worker.models import StoredModel
from termloom_worker.querying import query_of
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: SetMapParams) -> Json:
    model = StoredModel(job)
    return map_set(model, query_of(job, params), params.neighbours) | {"model": model.label()}
