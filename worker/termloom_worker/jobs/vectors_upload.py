"""Reads an uploaded file of vectors."""

from termloom_services.vectors.files import read_vectors
from termloom_shared.errors import InvalidInput
from termloom_shared.ledger.params import VectorsUploadParams
from termloom_shared.plain import Json
from termloom_shared.records.resources import VECTORS
from termloom_worker.running import RunningJob
from termloom_worker.uploaded import publish_resource
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: VectorsUploadParams) -> Json:
    uploaded = UploadedFiles(job, params.upload)
    if len(uploaded.index) != 1:
        raise InvalidInput(
            "invalid_request", f"Vectors come in one file, not {len(uploaded.index)}. Send one."
        )
    [vectors] = (read_vectors(path, progress=progress) for _, path, progress in uploaded.each("reading"))
    words, dimensions = vectors.matrix.shape
    return publish_resource(job, VECTORS, params.name, vectors, {"words": words, "dimensions": dimensions})
