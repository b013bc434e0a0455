"""Gives a job the linker of an uploaded vocabulary."""

from sqlalchemy import update

from termloom_services.thesaurus.linking.linker import Linker
from termloom_services.thesaurus.linking.parts import encoded_parts, scheme_part
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.resources import VOCABULARY
from termloom_worker.concepts import current_concepts
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.taggers import set_states
from termloom_worker.uploaded import artifact_of


def linker_of(job: RunningJob, model: StoredModel, vocabulary: str) -> Linker:
    """The first call for a model suspends the job while the vocabulary is indexed."""
    scheme = scheme_part(artifact_of(job, VOCABULARY, vocabulary))
    with job.read() as session:
        known = current_concepts(job, session, job.corpus_id).known
    linker = Linker(model, scheme, known, job.progress("linking"))
    for part in encoded_parts(model, scheme):
        if (artifact := model.artifact(part)).source_id != scheme.stored_as:
            with job.write() as session:  # It takes long to make, so it lives as long as the vocabulary.
                session.execute(update(Artifact).filter_by(id=artifact.id).values(source_id=scheme.stored_as))
    return linker


def members_in(job: RunningJob, name: str) -> list[Json]:
    return list(set_states(job, [name])[0].gazetteer.members)
