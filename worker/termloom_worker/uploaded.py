"""The vectors, word lists and vocabularies that users have uploaded."""

from typing import Any

from termloom_services.parts import Part
from termloom_services.vectors.store import Vectors
from termloom_shared.database import now
from termloom_shared.plain import Json
from termloom_shared.records.resources import (
    VECTORS,
    Resource,
    find_resource,
    release_derived,
    resource_named,
)
from termloom_worker.running import RunningJob


def uploaded_vectors(job: RunningJob, name: str) -> Part[Vectors]:
    return Part("vectors", Vectors, stored_as=artifact_of(job, VECTORS, name))


def artifact_of(job: RunningJob, kind: str, name: str) -> str:
    """Its id, which is its recipe too."""
    with job.read() as session:
        return find_resource(session, job.corpus_id, kind, name).artifact_id


def publish_resource(job: RunningJob, kind: str, name: str, content: Any, summary: Json) -> Json:
    artifact = job.store(content, kind)
    with job.write() as session:
        record = resource_named(session, job.corpus_id, kind, name)
        if record:
            release_derived(session, record)
        record = record or Resource(corpus_id=job.corpus_id, kind=kind, name=name)
        record.artifact_id, record.summary, record.created_at = artifact.id, summary, now(session)
        session.add(record)
        return job.finish(session, {"name": name, "summary": summary})
