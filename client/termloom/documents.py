import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from termloom.jobs import Job, submit
from termloom.transport import Json, Transport, segment

Where = Mapping[str, Any] | None


def where_param(where: Where) -> str | None:
    """A filter on documents' meta, for a query string."""
    return json.dumps(where) if where else None


class Documents:
    """A corpus's documents. Additions count from the next build on."""

    def __init__(self, transport: Transport, corpus_path: str) -> None:
        self._transport, self._corpus = transport, corpus_path

    def list(self, where: Where = None, file: str | None = None) -> Iterator[Json]:
        """{id, file, meta, characters, beginning} for each."""
        return self._transport.items(
            f"{self._corpus}/documents", {"where": where_param(where), "file": file, "limit": 1000}
        )

    def get(self, id: str) -> Json:
        """{id, text, meta}."""
        return self._transport.call("GET", f"{self._corpus}/documents/{segment(id)}")

    def put(self, id: str, text: str, meta: Mapping[str, Any] | None = None) -> Job:
        path = f"{self._corpus}/documents/{segment(id)}"
        return submit(self._transport, path, {"text": text, "meta": meta}, "PUT")

    def delete(
        self, ids: Sequence[str] | None = None, where: Where = None, files: Sequence[str] | None = None
    ) -> Job:
        """`files` are files, archives or folders, by the names that they were sent under."""
        ids, files = ([names] if isinstance(names, str) else names for names in (ids, files))
        return submit(
            self._transport, f"{self._corpus}/deletions", {"ids": ids, "files": files, "where": where}
        )
