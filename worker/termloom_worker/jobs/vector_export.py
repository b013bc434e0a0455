"""Writes trained or uploaded vectors as a file that gensim loads."""

from termloom_services.parts import Part
from termloom_services.sets.ice.spaces import exported_part
from termloom_services.thesaurus.alt.neighbours import vectors_part
from termloom_services.thesaurus.default.parts import TOPICS
from termloom_services.vectors.files import write_vectors
from termloom_services.vectors.store import Vectors
from termloom_shared.ledger.params import VectorExportParams
from termloom_shared.plain import Json, digest
from termloom_shared.records.resources import VECTORS
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.thesauri import options_of
from termloom_worker.uploaded import artifact_of


def run(job: RunningJob, params: VectorExportParams) -> Json:
    name, binary = params.vectors, params.binary
    model = StoredModel(job) if job.model_id else None
    source = model.artifact(_trained(job, model, name)).id if model else artifact_of(job, VECTORS, name)
    recipe = digest("vector_export", source, binary)
    if not (artifact := job.reuse(recipe)):
        with job.backends.cache.scratch() as folder:
            write_vectors(job.load(Vectors, source), folder / f"vectors.{'bin' if binary else 'txt'}", binary)
            artifact = job.store_folder(folder, "vector_export", job.corpus_id, recipe, source)
    return {"id": artifact.id, "model": model and model.sampled_label()}


def _trained(job: RunningJob, model: StoredModel, name: str) -> Part[Vectors]:
    if name == "words":
        return vectors_part(options_of(job, {"method": "alt"}))
    if name == "lemmas":
        return TOPICS
    return exported_part(name, model.settings)
