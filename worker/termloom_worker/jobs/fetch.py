"""Reads the files under an S3 prefix into a corpus's documents."""

from collections.abc import Generator
from pathlib import Path

from termloom_shared.ledger.params import FetchParams
from termloom_shared.plain import Json
from termloom_shared.storage.sources import AllowedSource
from termloom_worker.intake import Intake
from termloom_worker.jobs.upload import read_options
from termloom_worker.masking import mask_stored
from termloom_worker.running import RunningJob
from termloom_worker.spreading import read_upload


def run(job: RunningJob, params: FetchParams) -> Json:
    mask_stored(job)
    source = AllowedSource(params.url, job.corpus.workspace, job.settings)
    objects = source.objects()
    sizes = [size for _, size in objects]

    def files(stage: str) -> Generator[tuple[Path, str], None, None]:
        done, total = 0, sum(sizes)
        with job.backends.cache.scratch() as folder:
            for key, size in objects:
                for _ in source.download(key, size, folder / "object"):
                    job.progress(stage)(done, total)
                yield folder / "object", key
                done += size

    items = read_upload(job, params, read_options(job, params), files, sizes)
    return Intake(job, params).take(items)
