"""Builds one part of a model."""

from termloom_services.parts import Part
from termloom_shared.ledger.params import PartParams
from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: PartParams) -> Json:
    # An earlier release's order may name code that is gone. Its parent orders anew what it still lacks.
    if params.results_version == RESULTS_VERSION:
        StoredModel(job, params.text).build(Part.from_json(params.part))
    return {}
