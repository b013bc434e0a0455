"""Takes in the documents that a split has handed to this corpus."""

from collections.abc import Iterator

import orjson

from termloom_services.corpus.documents import Documents
from termloom_shared.plain import Document, Json
from termloom_worker.intake import Intake
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    return Intake(job).take(_documents(job))


def _documents(job: RunningJob) -> Iterator[Document]:
    shares = job.params["shares"]
    for done, artifact_id in enumerate(shares):
        job.progress("copying")(done, len(shares))
        for row in job.load(Documents, artifact_id).table.to_pylist():
            yield Document(**{**row, "meta": orjson.loads(row["meta"])})
