"""Ranks a corpus's glossary for a reader."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_services.thesaurus.glossary.compiling import GlossaryInputs, compile_glossary
from termloom_shared.judgements.glossary import GlossaryLog
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.plain import Json
from termloom_shared.records.glossaries import GlossaryRecord, glossary_of
from termloom_shared.records.sets import SetRecord
from termloom_shared.staleness import Inputs
from termloom_worker.concepts import current_concepts
from termloom_worker.freshness import take_versions
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def glossary_inputs(job: RunningJob) -> GlossaryInputs:
    with job.backends.database.snapshot() as session:
        sets = select(SetRecord).filter_by(corpus_id=job.corpus_id).order_by(SetRecord.created_at)
        return GlossaryInputs(
            GlossaryLog(session, glossary_of(session, job.corpus_id)).statements(),
            current_concepts(job, session, job.corpus_id).known,
            {one.name: judged_terms(session, one).members() for one in session.scalars(sets).all()},
        )


def refresh_glossary(job: RunningJob, record: GlossaryRecord) -> Json:
    def current(inputs: Inputs, session: Session) -> Json:
        return inputs.of_glossary(glossary_of(session, job.corpus_id).version)

    versions = take_versions(job, current)
    if job.model_id is None:
        return {"glossary": record.name}
    stored = job.store(compile_glossary(StoredModel(job), glossary_inputs(job)), "glossary")
    with job.write() as session:
        if kept := session.get(GlossaryRecord, record.id):
            kept.artifact_id = stored.id
            kept.made(versions, None)
        return job.finish(session, {"glossary": record.name})  # That drops it if the model has changed.
