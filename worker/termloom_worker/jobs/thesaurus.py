"""Generates a thesaurus and publishes it under its name."""

from sqlalchemy.orm import Session

from termloom_services.results.thesaurus import ThesaurusTables
from termloom_shared.errors import Conflict
from termloom_shared.ledger.params import ThesaurusParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, current_model
from termloom_shared.records.thesauri import ThesaurusRecord, describe_thesaurus
from termloom_shared.schemas.thesauri import ThesaurusSchema
from termloom_worker.running import RunningJob
from termloom_worker.thesauri import adopt, generate


def run(job: RunningJob, params: ThesaurusParams) -> Json:
    name, options, replaces = params.name, params.options, params.replaces
    artifact = generate(job, options)
    summary = job.load(ThesaurusTables, artifact).summary()
    with job.write() as session:
        record = ThesaurusRecord.named(session, job.corpus_id, name)
        if replaces and (record is None or record.id != replaces):
            raise Conflict(
                "thesaurus_deleted", f"The thesaurus {name!r} was deleted meanwhile. Create it anew."
            )
        model = session.get_one(CorpusModel, job.model_id) if job.model_id else None
        if model and (successor := _purged_successor(session, model)):
            job.pin(session, successor.id)
        else:
            record = record or ThesaurusRecord(corpus_id=job.corpus_id, name=name, version=0)
            if record.artifact_id not in (None, artifact.id):
                job.backends.ledger.request_cleanup(session, job.corpus_id)
            record.options = options
            adopt(session, record, artifact.id, summary, model)
            session.add(record)
            session.flush()
            return job.finish(session, ThesaurusSchema().dump(describe_thesaurus(session, record)))
    return run(job, params)


def _purged_successor(session: Session, model: CorpusModel) -> CorpusModel | None:
    """A model built without deleted documents while this job ran on one that has them."""
    newest = current_model(session, model.corpus_id)
    deleted_at = session.get_one(CorpusRecord, model.corpus_id).purge_revision
    return newest if newest and model.revision < deleted_at <= newest.revision else None
