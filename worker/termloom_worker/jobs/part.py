"""Builds one part of a model."""

from termloom_services.parts import Part
from termloom_shared.ledger.params import PartParams
from termloom_shared.plain import Json
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: PartParams) -> Json:
    StoredModel(job, params.text).build(Part.from_json(params.part))
    return {}
