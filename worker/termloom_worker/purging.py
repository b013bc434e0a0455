"""Takes deleted documents' text out of the records for good: out of judgements, and earlier jobs' results."""

import random
from collections.abc import Sequence
from itertools import chain

from sqlalchemy import select, update

from termloom_services.relations.candidates.mention_ids import locate_judged
from termloom_services.results.redaction import Redaction
from termloom_shared.cleanup import clean_corpus
from termloom_shared.documents import entries_named
from termloom_shared.judgements.relations import RelationLog, quoted_by
from termloom_shared.judgements.sets import SetLog
from termloom_shared.ledger.params import QUOTES, Quotes
from termloom_shared.records.corpora import CorpusRecord, current_model, inputs_moved
from termloom_shared.records.jobs import JobRecord
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.sets import SetRecord
from termloom_shared.tombstones import unpurged
from termloom_worker.models import model_text
from termloom_worker.publications import purge_rule_exports
from termloom_worker.running import RunningJob
from termloom_worker.set_mentions import purge_judged_mentions
from termloom_worker.taggers import release_old_taggers

_JOBS_AT_ONCE = 100


def purge_sets(job: RunningJob, revision: int) -> None:
    """Before the job's draft is published, as nothing that is made from that will be redacted."""
    if revision := _unpurged_up_to(job, revision):
        _purge_set_logs(job, _redaction(job, revision))


def purge_judgements(job: RunningJob, revision: int) -> None:
    """For a job that has just rid the shards and the model of what was deleted up to `revision`."""
    if revision := _unpurged_up_to(job, revision):
        _purge_logs(job, _redaction(job, revision))
        with job.write() as session:
            session.get_one(CorpusRecord, job.corpus_id).purged_revision = revision
            inputs_moved(session, job.corpus_id)


def purge_and_clean(job: RunningJob) -> None:
    """Purges the results of the jobs that have ended, which frees the old models, and frees their files."""
    with job.read() as session:
        revision = session.scalar(select(CorpusRecord.purged_revision).filter_by(id=job.corpus_id)) or 0
        concerned = (JobRecord.corpus_id == job.corpus_id) & (JobRecord.purged_revision < revision)
        numbers = session.scalars(select(JobRecord.number).where(concerned)).all()
    if numbers:
        redaction = _redaction(job, revision)
        _purge_logs(job, redaction)  # Growth on an old model may have ended since.
        # A build and a refresh often get here together. In random order, each skips what the other has done.
        firsts = range(0, len(numbers), _JOBS_AT_ONCE)
        for first in random.sample(firsts, len(firsts)):
            _purge_jobs(job, numbers[first : first + _JOBS_AT_ONCE], redaction, revision)
    release_old_taggers(job)
    clean_corpus(job.backends, job.corpus_id)


def _unpurged_up_to(job: RunningJob, revision: int) -> int:
    """The revision to purge up to, or 0 if there is no need."""
    with job.read() as session:
        corpus = session.get_one(CorpusRecord, job.corpus_id)
    revision = min(revision, corpus.purge_revision)
    return revision if corpus.purged_revision < revision else 0


def _redaction(job: RunningJob, revision: int) -> Redaction:
    """Later deletions wait: until a model has a replaced document's new text, that would seem lost too."""
    with job.backends.database.snapshot() as session:
        stored = unpurged(session, job.corpus_id, revision, job.model_id or "")
    return Redaction(*stored, job.view)


def _purge_logs(job: RunningJob, redaction: Redaction) -> None:
    _purge_set_logs(job, redaction)
    purge_rule_exports(job, redaction)
    with job.read() as session:
        relation_ids = session.scalars(select(RelationRecord.id).filter_by(corpus_id=job.corpus_id)).all()
    for relation_id in relation_ids:
        purge_relation_log(job, relation_id, redaction)


def _purge_set_logs(job: RunningJob, redaction: Redaction) -> None:
    with job.read() as session:
        sets = session.scalars(select(SetRecord).filter_by(corpus_id=job.corpus_id)).all()
        grown = {one.id: SetLog(session, one).grown_terms().values() for one in sets}
    for set_id, terms in grown.items():
        purge_judged_mentions(job, set_id)
        if lost := redaction.lost(terms):
            with job.write() as session:
                if record := session.get(SetRecord, set_id):
                    SetLog(session, record).forget_grown(lost)


def purge_relation_log(job: RunningJob, relation_id: str, redaction: Redaction | None = None) -> None:
    with job.read() as session:
        relation = session.get(RelationRecord, relation_id)
        edits = RelationLog(session, relation).quotations() if relation else []
        named = list({one["document"] for one in edits if one.get("document")})
        live = {None, *(entry.id for entry in entries_named(session, job.corpus_id, named))}
        model = current_model(session, job.corpus_id)
    gone = {one["id"] for one in edits if one.get("document") not in live}
    if redaction:
        lost, removed = redaction.lost(chain.from_iterable(map(quoted_by, edits))), redaction.documents(0)
        gone |= {one["id"] for one in edits if lost.intersection(quoted_by(one))}
        # A document that was replaced may still have the sentence.
        for one in (one for one in edits if one.get("document") in removed and one["id"] not in gone):
            if model is None or not len(locate_judged(model_text(job, model), [one])):
                gone.add(one["id"])
    if gone:
        with job.write() as session:
            if relation := session.get(RelationRecord, relation_id):
                RelationLog(session, relation).forget_text(gone)


def _purge_jobs(job: RunningJob, numbers: Sequence[int], redaction: Redaction, revision: int) -> None:
    """A result that another job rewrites meanwhile is left to the cleanup after that job."""
    concerned = JobRecord.number.in_(numbers), JobRecord.purged_revision < revision
    with job.read() as session:
        ended = session.scalars(select(JobRecord).where(*concerned)).all()
    outcomes = {}
    for one in ended:
        sent, stored = QUOTES.get(one.kind) == Quotes.REQUEST, {"result": one.result, "error": one.error}
        outcome = redaction.apply_to_job(one.result, one.error, one.purged_revision or 0, sent)
        if outcome != stored:
            outcomes[one.number] = stored, outcome
    with job.write() as session:
        overtaken = []
        for one in session.scalars(select(JobRecord).where(JobRecord.number.in_(outcomes))).all():
            stored, outcome = outcomes[one.number]
            if {"result": one.result, "error": one.error} == stored:
                one.result, one.error = outcome["result"], outcome["error"]
            else:
                overtaken.append(one.number)
        purged = update(JobRecord).where(*concerned, JobRecord.number.not_in(overtaken))
        session.execute(purged.values(purged_revision=revision))
