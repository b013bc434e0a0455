"""Takes in the documents that a split has handed to this corpus."""

from collections.abc import Iterator, Sequence

from termloom_services.corpus.documents import DocumentTable
from termloom_services.reading.packing import packed
from termloom_services.reading.remasking import remasked
from termloom_shared import exact_json
from termloom_shared.ledger.params import CopyParams, ReadingParams
from termloom_shared.plain import Document, Json
from termloom_worker.intake import Intake
from termloom_worker.masking import mask_of, mask_stored
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: CopyParams) -> Json:
    mask_stored(job)
    intake, documents = Intake(job, ReadingParams(on_conflict="merge")), _documents(job, params.shares)
    if job.corpus.masks <= set(params.masks):
        return intake.take(packed(documents))
    mask = mask_of(job.corpus, params.masks)  # It may have more masks than the corpus that was split.
    return intake.take(packed(remasked(document, mask) for document in documents))


def _documents(job: RunningJob, shares: Sequence[str]) -> Iterator[Document]:
    for done, artifact_id in enumerate(shares):
        job.progress("copying")(done, len(shares))
        for row in job.load(DocumentTable, artifact_id).table.to_pylist():
            yield Document(**{**row, "meta": exact_json.loads(row["meta"])})
