"""Reads uploaded files that a job applies sets or a relation to, and that do not join the corpus."""

from dataclasses import asdict

from termloom_services.reading.documents import WARNING_CODES, read_documents
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.ledger.params import FileParams
from termloom_shared.plain import Json, Skipped
from termloom_worker.jobs.upload import read_options
from termloom_worker.running import RunningJob
from termloom_worker.uploads import UploadedFiles


def read_new_texts(job: RunningJob, params: FileParams, upload: str) -> tuple[list[Json], Json]:
    """The documents, and the `skipped` and `warnings` of the job's result."""
    documents, reports, characters, limit = [], [], 0, job.settings.max_json_bytes
    for filename, path, progress in UploadedFiles(job, upload).each("reading"):
        for item in read_documents(path, filename, read_options(job, params), progress):
            if isinstance(item, Skipped):
                reports.append(asdict(item))
                continue
            documents.append({"id": item.id, "text": item.text})
            if (characters := characters + len(item.text)) > limit:
                raise LimitExceeded(
                    "too_large",
                    f"A batch of new files holds up to {limit:,} characters. Send several, or add the files "
                    "to the corpus and export the mentions.",
                )
    if not documents:
        cause = reports[0]["detail"] if reports else ""
        raise InvalidInput("nothing_readable", f"The files hold no text. {cause}")
    return documents, {
        "skipped": [report for report in reports if report["code"] not in WARNING_CODES],
        "warnings": [report for report in reports if report["code"] in WARNING_CODES],
    }
