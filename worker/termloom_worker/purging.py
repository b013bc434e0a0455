"""Removes deleted documents' sentences from the results of earlier jobs."""

from sqlalchemy import exists, select, update

from termloom_shared.records.corpora import Corpus, CorpusModel
from termloom_shared.records.jobs import UNFINISHED, Job, JobState
from termloom_worker.running import RunningJob

# Their results hold counts, never text.
_KEPT = ("upload", "fetch", "copy", "split", "deletion", "preprocessing", "training", "build", "restoration")


def purge_results(job: RunningJob, model: CorpusModel) -> None:
    with job.write() as session:
        corpus = session.get_one(Corpus, job.corpus_id)
        if corpus.purged_revision >= min(corpus.purge_revision, model.revision):
            return
        under_way = select(Job.root_id).where(Job.state.in_(UNFINISHED))
        earlier = update(Job).where(
            Job.corpus_id == corpus.id, Job.kind.not_in(_KEPT), Job.root_id.not_in(under_way)
        )
        session.execute(earlier.where(Job.state == JobState.SUCCEEDED).values(result={"purged": True}))
        session.execute(earlier.values(notes={}))
        # A job that still reads an older model has yet to write its result, which the next build purges.
        older = (CorpusModel.corpus_id == corpus.id, CorpusModel.revision < corpus.purge_revision)
        if not session.scalar(select(exists().where(Job.model_id == CorpusModel.id, *older))):
            corpus.purged_revision = model.revision
    database = job.backends.database
    if database.is_sqlite:
        with database.engine.connect() as connection:  # The log still has the old pages.
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
