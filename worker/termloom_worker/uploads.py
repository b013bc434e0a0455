"""The raw files of an upload, and of its pieces, in the object store."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from termloom_shared.errors import Unavailable
from termloom_shared.outages import Outage
from termloom_shared.plain import Progress
from termloom_shared.storage.uploads import UPLOAD_DATA, UPLOAD_INDEX
from termloom_worker.running import RunningJob


def store_raw(job: RunningJob, index: list[Any], chunks: Iterable[bytes]) -> str:
    """As the API stores an upload, so that it enters no cache and is swept when the job has ended."""
    store, uploads = job.backends.store, job.backends.uploads
    with job.write() as session:
        prefix = uploads.reserve(session, job.corpus_id)
    with uploads.receiving(prefix):
        contents = {UPLOAD_DATA: chunks, UPLOAD_INDEX: [orjson.dumps(index)]}
        files = {name: store.put(f"{prefix}/{name}", content) for name, content in contents.items()}
        try:
            with job.write() as session:
                artifact = uploads.publish(session, job.corpus_id, prefix, files)
                artifact.job_id = job.id
        except Unavailable as error:  # Unlike a request, a job can try again.
            raise Outage("The store took too long") from error
    return artifact.id


class UploadedFiles:
    """The files of one upload, in the object store."""

    def __init__(self, job: RunningJob, artifact_id: str) -> None:
        self._job, self._artifact = job, job.backends.artifact(artifact_id)
        self.index: list[tuple[str, int]] = orjson.loads(b"".join(self._stream(UPLOAD_INDEX)))

    def data(self) -> Iterator[bytes]:
        return self._stream(UPLOAD_DATA)

    def each(self, stage: str) -> Iterator[tuple[str, Path, Progress]]:
        """(name, path, progress) a file. Only one is on disk at a time, and none stays in the cache."""
        report, total = self._job.progress(stage), sum(size for _, size in self.index)
        chunks, pending, before = self.data(), memoryview(b""), 0
        with self._job.backends.cache.scratch() as folder:
            path = folder / "upload"
            for name, size in self.index:
                with path.open("wb") as file:
                    while missing := size - file.tell():
                        pending = pending or memoryview(next(chunks))
                        pending = pending[file.write(pending[:missing]) :]
                if before + size == total:
                    next(chunks, None)  # The end of the stream is where its checksum is compared.

                def progress(done: int, whole: int, before: int = before, size: int = size) -> None:
                    report(before + size * done // max(whole, 1), total)

                progress(0, 1)
                yield name, path, progress
                before += size

    def _stream(self, name: str) -> Iterator[bytes]:
        return self._job.backends.store.stream(f"{self._artifact.prefix}/{name}", self._artifact.files[name])
