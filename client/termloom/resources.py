from collections.abc import Iterable, Iterator
from typing import Any

from termloom.jobs import Job, submit
from termloom.sources import Source
from termloom.transport import Json, Transport, segment
from termloom.uploads import upload


class Resources:
    """A corpus's uploaded word lists, or its uploaded vectors."""

    def __init__(self, transport: Transport, path: str) -> None:
        self._transport, self._path = transport, path

    def put(self, name: str, files: Iterable[Source], **options: Any) -> Job:
        """Creates or replaces it. The files of a word list are merged."""
        return upload(self._transport, self._path, files, {"name": name, **options})

    def get(self, name: str) -> Json:
        return self._transport.call("GET", f"{self._path}/{segment(name)}")

    def delete(self, name: str) -> None:
        self._transport.call("DELETE", f"{self._path}/{segment(name)}")

    def list(self) -> Iterator[Json]:
        return self._transport.items(self._path)


class VectorFiles(Resources):
    def __init__(self, transport: Transport, corpus_path: str) -> None:
        super().__init__(transport, f"{corpus_path}/vectors")
        self._exports = f"{corpus_path}/vector-exports"

    def export(
        self, vectors: str | None = None, binary: bool = False, timeout: float | None = None
    ) -> Iterator[bytes]:
        """Trained or uploaded vectors, in word2vec's format."""
        return self.download(self.start_export(vectors, binary).wait(timeout)["id"])

    def start_export(self, vectors: str | None = None, binary: bool = False) -> Job:
        return submit(self._transport, self._exports, {"vectors": vectors, "binary": binary})

    def download(self, export_id: str) -> Iterator[bytes]:
        return self._transport.download(f"{self._exports}/{segment(export_id)}")
