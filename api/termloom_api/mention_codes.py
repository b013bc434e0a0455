"""Has a worker link a set's mentions to a vocabulary, once for each state of both."""

import time
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.context import backends, reading, writing
from termloom_api.finding import find_corpus, load_artifact
from termloom_api.jobs import await_job, submit
from termloom_api.set_mentions import ServedMentions, served_mentions
from termloom_services.results.mention_codes import MentionCodes
from termloom_shared.errors import Conflict, Unavailable
from termloom_shared.ledger.ledger import Order, lane_of
from termloom_shared.ledger.params import MentionCodingParams
from termloom_shared.plain import RESULTS_VERSION, Json, digest
from termloom_shared.records.artifacts import find_artifact
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.jobs import UNFINISHED, JobRecord
from termloom_shared.records.resources import VOCABULARY, find_resource
from termloom_shared.records.sets import find_set

_RETRY_SECONDS = 2


def coded_mentions(corpus: str, name: str, query: Json, fresh: bool = False) -> ServedMentions:
    """Like `served_mentions`. If the query names a `vocabulary`, it waits for their codes."""
    deadline = time.monotonic() + backends().settings.refresh_wait_seconds
    while True:
        served = served_mentions(corpus, name, query, fresh)
        if "vocabulary" not in query:
            return served
        with reading() as session:
            params = _wanted(session, corpus, name, query["vocabulary"], served.model)
            artifact = find_artifact(session, served.model.corpus_id, params.recipe)
        if artifact:
            return replace(served, codes=load_artifact(MentionCodes, artifact))
        job_id = _job_for(corpus, params, served.model)
        job = await_job(job_id, deadline - time.monotonic())
        if job.error:
            raise Conflict(
                "linking_failed", f"The mentions were not linked: {job.error['detail']}", job=job_id
            )
        if not job.finished or time.monotonic() > deadline:
            detail = "The mentions are being linked to the vocabulary. Try again soon."
            raise Unavailable("refreshing", detail, job=job_id, retry_after=_RETRY_SECONDS)


def _wanted(
    session: Session, corpus: str, name: str, vocabulary: str, model: CorpusModel
) -> MentionCodingParams:
    record = find_corpus(session, corpus)
    found = find_set(session, record.id, name)
    prefix = f"{find_resource(session, record.id, VOCABULARY, vocabulary).artifact_id}-{found.id}"
    state = digest(
        RESULTS_VERSION, model.id, record.synonyms_version, found.version, found.open and found.mentions_id
    )
    return MentionCodingParams(vocabulary=vocabulary, set=name, prefix=prefix, recipe=f"{prefix}-{state}")


def _job_for(corpus: str, params: MentionCodingParams, model: CorpusModel) -> str:
    """The one that is under way for the set, or a new one."""
    running = select(JobRecord.id).where(
        JobRecord.lane == lane_of(model.corpus_id, params.prefix), JobRecord.state.in_(UNFINISHED)
    )
    with writing() as session:
        if session.get(CorpusModel, model.id) is None:
            raise Unavailable("changed_meanwhile", "The model has just changed. Try again.", retry_after=0)
        order = Order(params, lane=params.prefix, model_id=model.id)
        return session.scalar(running) or submit(session, find_corpus(session, corpus), order)
