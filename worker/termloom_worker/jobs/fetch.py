"""Reads the files under an S3 prefix into a corpus's documents."""

from collections.abc import Iterator
from pathlib import Path

from termloom_services.reading.documents import read_files
from termloom_shared.ledger.params import FetchParams
from termloom_shared.plain import Json
from termloom_shared.storage.sources import AllowedSource
from termloom_worker.intake import Intake
from termloom_worker.jobs.upload import read_options
from termloom_worker.masking import mask_stored
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: FetchParams) -> Json:
    mask_stored(job)
    source = AllowedSource(params.url, job.corpus.workspace, job.settings)
    objects = source.objects()
    total, progress = sum(size for _, size in objects), job.progress("reading")

    def files() -> Iterator[tuple[Path, str]]:
        done = 0
        with job.backends.cache.scratch() as folder:
            for key, size in objects:
                for _ in source.download(key, size, folder / "object"):
                    progress(done, total)
                yield folder / "object", key
                done += size

    return Intake(job, params).take(read_files(files(), total, read_options(job, params), progress))
