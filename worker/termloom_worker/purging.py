"""Removes deleted documents' sentences from the results and errors of earlier jobs."""

from sqlalchemy import exists, select, update

from termloom_shared.ledger.params import (
    BuildParams,
    CopyParams,
    DeletionParams,
    FetchParams,
    PreprocessingParams,
    RestorationParams,
    SplitParams,
    TrainingParams,
    UploadParams,
)
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.records.jobs import UNFINISHED, JobRecord, JobState
from termloom_worker.running import RunningJob

# Their results hold counts, never text.
_KEPT = (
    *(UploadParams, FetchParams, CopyParams, SplitParams, DeletionParams, RestorationParams),
    *(PreprocessingParams, TrainingParams, BuildParams),
)


def purge_results(job: RunningJob, model: CorpusModel) -> None:
    with job.write() as session:
        corpus = session.get_one(CorpusRecord, job.corpus_id)
        if corpus.purged_revision >= min(corpus.purge_revision, model.revision):
            return
        under_way = select(JobRecord.root_id).where(JobRecord.state.in_(UNFINISHED))
        kinds = [params.kind for params in _KEPT]
        concerned = (
            JobRecord.corpus_id == corpus.id,
            JobRecord.kind.not_in(kinds),
            JobRecord.root_id.not_in(under_way),
        )
        earlier = update(JobRecord).where(*concerned)
        session.execute(earlier.where(JobRecord.state == JobState.SUCCEEDED).values(result={"purged": True}))
        session.execute(earlier.values(notes={}))
        # An error may offer the corpus's words, as in "Did you mean".
        for failed in session.scalars(select(JobRecord).where(*concerned, JobRecord.error.is_not(None))):
            kept = {name: value for name, value in (failed.error or {}).items() if name in ("status", "code")}
            failed.error = {**kept, "detail": "The details were purged along with deleted documents."}
        # A job that still reads an older model has yet to write its result, which the next build purges.
        older = (CorpusModel.corpus_id == corpus.id, CorpusModel.revision < corpus.purge_revision)
        if not session.scalar(select(exists().where(JobRecord.model_id == CorpusModel.id, *older))):
            corpus.purged_revision = model.revision
    database = job.backends.database
    if database.is_sqlite:
        with database.engine.connect() as connection:  # The log still has the old pages.
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
