"""Reads uploaded files into a corpus's documents."""

from collections.abc import Iterator

from termloom_services.reading.documents import ReadOptions, read_documents
from termloom_shared.plain import Document, Json, Skipped
from termloom_worker.intake import Intake
from termloom_worker.running import RunningJob
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob) -> Json:
    return Intake(job).take(_read(job))


def _read(job: RunningJob) -> Iterator[Document | Skipped]:
    options = ReadOptions(language=job.corpus.language, **job.params.get("options", {}))
    for filename, path, progress in UploadedFiles(job, job.params["upload"]).each("reading"):
        yield from read_documents(path, filename, options, progress)
