"""How a job waits for fresh inputs, and notes which it took."""

from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import TypeVar

from sqlalchemy.orm import Session

from termloom_shared.database import now
from termloom_shared.errors import DomainError, NotFound
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, require_model
from termloom_shared.refreshing import Freshness, awaited_job
from termloom_shared.staleness import Inputs, StoredResult
from termloom_worker.running import RunningJob, Suspended

T = TypeVar("T", bound=StoredResult | None)


def await_fresh(
    job: RunningJob, corpus_id: str, find: Callable[[Session], Iterable[T]], wanted: Freshness
) -> list[T]:
    """What `find` gives, in which None is the model. While any is stale, the job is put back."""
    with job.write(corpus_id) as session:
        ledger, found = job.backends.ledger, list(find(session))
        if not list(filter(None, [awaited_job(session, ledger, corpus_id, one, wanted) for one in found])):
            return found
        ledger.defer(session, job.record)
    raise Suspended


def fresh_result(job: RunningJob, find: Callable[[Session], T]) -> T:
    """With all that had changed when the job was submitted."""
    wanted = Freshness(job.record.created_at, job.record.revision or 0, inputs=True)
    return await_fresh(job, job.corpus_id, lambda session: [find(session)], wanted)[0]


def leave_deleted_text(job: RunningJob) -> None:
    """Moves the job to a model without the documents that were deleted before it was submitted."""
    if not job.record.revision:
        return
    with job.read() as session:
        model = session.get_one(CorpusModel, job.model_id)
    if model.revision < min(job.corpus.purge_revision, job.record.revision):
        fresh_result(job, lambda _: None)
        with job.write() as session:
            corpus = session.get_one(CorpusRecord, job.corpus_id)
            job.pin(session, require_model(session, corpus, model.preliminary).id)


def await_other_corpus(job: RunningJob, corpus_id: str) -> None:
    """Until its earlier deletions are purged, since they would never be taken out of this job's result."""
    with job.read() as session:
        corpus = session.get(CorpusRecord, corpus_id)
    if corpus is None or corpus.name is None:
        raise NotFound("corpus_not_found", "The other corpus has been deleted. Name one that exists.")
    revision = job.remember("other revision", lambda: corpus.revision)
    await_fresh(job, corpus_id, lambda _: [None], Freshness(job.record.created_at, revision))


def take_versions(job: RunningJob, current: Callable[[Inputs, Session], Json]) -> Json:
    """Pins the model and notes the inputs' versions, once: a job that kept looking would never catch up."""

    def take() -> Json:
        with job.write() as session:
            inputs = Inputs(session, job.corpus_id)
            versions, job.corpus = current(inputs, session), inputs.corpus
            job.pin(session, inputs.model.id if inputs.model and versions["model"] else None)
            return versions | {"at": now(session)}

    return job.remember("versions", take)


def pinned_model(job: RunningJob, session: Session) -> CorpusModel | None:
    return session.get_one(CorpusModel, job.model_id) if job.model_id else None


def withdraw(job: RunningJob, result: StoredResult, versions: Json, error: DomainError) -> str:
    """For inputs that give no result, such as seeds whose documents are gone. Gives the error's code."""
    if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise error
    with job.write() as session:
        record = session.get(type(result), result.id)
        if isinstance(record, StoredResult):
            record.withdraw(versions, pinned_model(job, session), error.as_problem())
    return error.code
