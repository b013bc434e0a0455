"""Masks what a corpus had stored before it got a mask."""

from collections import Counter

from termloom_shared.ledger.params import MaskingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord
from termloom_worker.masking import mask_stored
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: MaskingParams) -> Json:
    counts = Counter(masked=0, duplicates=0)
    while True:
        counts.update(mask_stored(job))
        with job.write() as session:
            job.corpus = session.get_one(CorpusRecord, job.corpus_id)
            if job.corpus.is_masked:
                return job.finish(session, dict(counts))
