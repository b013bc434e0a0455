"""Builds one part of a model."""

from termloom_services.parts import Part
from termloom_shared.plain import Json
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    model, part = StoredModel(job, job.params["text"]), Part.from_json(job.params["part"])
    if not model.has(part):
        model.require(*part.needs)
        job.store(part.build(model, job.progress(part.name)), part.name, model.recipe(part), model.text.id)
    return {}
