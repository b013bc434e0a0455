"""Removes deleted documents' sentences from the results of earlier jobs."""

from sqlalchemy import select, update

from termloom_shared.records.corpora import Corpus, CorpusModel
from termloom_shared.records.jobs import UNFINISHED, Job, JobState
from termloom_worker.running import RunningJob

# Their results hold counts, never text.
_KEPT = ("upload", "fetch", "copy", "split", "deletion", "preprocessing", "training", "build")


def purge_results(job: RunningJob, model: CorpusModel) -> None:
    with job.write() as session:
        corpus = session.get_one(Corpus, job.corpus_id)
        if corpus.purged_revision < min(corpus.purge_revision, model.revision):
            earlier = update(Job).where(
                Job.corpus_id == corpus.id,
                Job.state == JobState.SUCCEEDED,
                Job.kind.not_in(_KEPT),
                Job.root_id.not_in(select(Job.root_id).where(Job.state.in_(UNFINISHED))),
            )
            session.execute(earlier.values(result={"purged": True}))
            corpus.purged_revision = model.revision
