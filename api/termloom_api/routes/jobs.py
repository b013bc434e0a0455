from types import SimpleNamespace

from flask import g
from sqlalchemy import delete, select, update
from sqlalchemy.orm import load_only

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading
from termloom_api.finding import find_corpus
from termloom_api.job_answers import shown_job
from termloom_api.jobs import JOB_STATUS, await_job, own_job, writing_job
from termloom_api.paging import page
from termloom_shared.errors import Conflict
from termloom_shared.masking import start_masking
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import UNFINISHED, JobRecord
from termloom_shared.schemas.common import page_of
from termloom_shared.schemas.jobs import JobQuery, JobSchema

blueprint = Blueprint("jobs", __name__)


@blueprint.get("/jobs")
@blueprint.arguments(JobQuery, location="query")
@blueprint.response(200, page_of(JobSchema))
def list_jobs(query: Json) -> Json:
    """List jobs, newest first"""
    with reading() as session:
        jobs = select(JobRecord).where(JobRecord.workspace == g.workspace)
        if "corpus" in query:
            jobs = jobs.where(JobRecord.corpus_id == find_corpus(session, query["corpus"]).id)
        if "kind" in query:
            jobs = jobs.where(JobRecord.kind == query["kind"])
        if query["unfinished"]:
            jobs = jobs.where(JobRecord.state.in_(UNFINISHED))
        found = page(session, jobs.options(load_only(JobRecord.id)), JobRecord.number, query, descending=True)
        rows = [session.connection().execute(JOB_STATUS, {"id": job.id}).first() for job in found["items"]]
    return found | {"items": list(map(shown_job, filter(None, rows)))}


@blueprint.get("/jobs/<job>")
@blueprint.job
def read_job(job: str) -> str:
    """Read a job, or wait for it"""
    return job


@blueprint.post("/jobs/<job>/cancel")
@blueprint.response(200, JobSchema)
def cancel_job(job: str) -> SimpleNamespace:
    """Cancel a job; one that has ended stays as it is"""
    with writing_job(job) as session:
        record = own_job(session, job)
        backends().ledger.cancel(session, record)
        if corpus := session.get(CorpusRecord, record.corpus_id or ""):
            start_masking(session, backends().ledger, corpus)  # Only taking the mask off ends that work.
    return shown_job(await_job(job, 0))


@blueprint.delete("/jobs/<job>")
@blueprint.response(204)
def delete_job(job: str) -> None:
    """Delete a job that has ended, with its result"""
    with writing_job(job) as session:
        if not (record := own_job(session, job)).finished:
            raise Conflict("job_unfinished", "The job has not ended. Cancel it first.")
        backends().ledger.request_cleanup(session, record.corpus_id)
        # Rows that still name a process stay until their worker has stopped it.
        session.execute(delete(JobRecord).where(JobRecord.root_id == job, JobRecord.pid.is_(None)))
        session.execute(update(JobRecord).where(JobRecord.root_id == job).values(workspace=None))
