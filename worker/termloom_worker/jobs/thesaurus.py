"""Generates a thesaurus and publishes it under its name: when it is defined, and when its inputs move."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from termloom_services.results.thesaurus import ThesaurusTables
from termloom_shared.database import now
from termloom_shared.errors import DomainError
from termloom_shared.ledger.params import ThesaurusParams
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.thesauri import ThesaurusRecord, ThesaurusSource
from termloom_shared.schemas.thesauri import ThesaurusSchema
from termloom_shared.staleness import Inputs, describe_result
from termloom_worker.freshness import pinned_model, take_versions, withdraw
from termloom_worker.running import RunningJob
from termloom_worker.thesauri import generate, sources_of


def run(job: RunningJob, params: ThesaurusParams) -> Json:
    versions = take_versions(job, lambda inputs, _: inputs.of_thesaurus(params.options))
    sources = sources_of(job, params.options)
    artifact = generate(job, params.options, sources)
    summary = job.load(ThesaurusTables, artifact).summary()
    with job.write() as session:
        record = ThesaurusRecord.named(session, job.corpus_id, params.name)
        record = record or ThesaurusRecord(corpus_id=job.corpus_id, name=params.name, version=0)
        record.options, record.summary = params.options, summary
        _adopt(job, session, record, artifact, sources, versions)
        return job.finish(session, ThesaurusSchema().dump(describe_result(session, record)))


def update(job: RunningJob, stored: ThesaurusRecord) -> Json:
    """Generates it again if it is stale. It is withdrawn if its inputs give no result."""
    with job.read() as session:
        if not Inputs(session, job.corpus_id).moved(stored):
            return {"thesaurus": stored.name}
    versions = take_versions(job, lambda inputs, _: inputs.of_thesaurus(stored.options))
    try:
        sources = sources_of(job, stored.options, stored.id)
        artifact = generate(job, stored.options, sources, stored.artifact_id)
    except DomainError as error:
        return {"thesaurus": stored.name, "error": withdraw(job, stored, versions, error)}
    summary = job.load(ThesaurusTables, artifact).summary()
    with job.write() as session:
        if record := session.get(ThesaurusRecord, stored.id):
            record.summary = summary
            _adopt(job, session, record, artifact, sources, versions)
    return {"thesaurus": stored.name}


def _adopt(
    job: RunningJob,
    session: Session,
    record: ThesaurusRecord,
    artifact: Artifact,
    sources: dict[str, str],
    versions: Json,
) -> None:
    record.made(versions, pinned_model(job, session))
    record.artifact_id, record.version, record.updated_at = artifact.id, record.version + 1, now(session)
    session.add(record)
    session.flush()
    session.execute(delete(ThesaurusSource).filter_by(thesaurus_id=record.id))
    session.add_all(
        ThesaurusSource(thesaurus_id=record.id, resource=resource, artifact_id=artifact_id)
        for resource, artifact_id in sources.items()
    )
