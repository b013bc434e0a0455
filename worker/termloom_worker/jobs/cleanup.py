"""Frees the rows and files that nothing refers to, in one corpus or in all."""

from termloom_shared.cleanup import clean_everything
from termloom_shared.ledger.params import CleanupParams
from termloom_shared.plain import Json
from termloom_worker.purging import purge_and_clean
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: CleanupParams) -> Json:
    if job.corpus_id:
        purge_and_clean(job)
    else:
        clean_everything(job.backends)
    return {}
