from collections.abc import Iterator
from typing import Any

from termloom.jobs import Job, submit
from termloom.transport import Json, Transport


class Terms:
    """A corpus's terms. Filters are min_count, fragments and contains."""

    def __init__(self, transport: Transport, corpus_path: str) -> None:
        self._transport, self._path = transport, corpus_path

    def complete(self, prefix: str, limit: int | None = None) -> list[Json]:
        params = {"prefix": prefix, "limit": limit}
        return self._transport.call("GET", f"{self._path}/completions", params=params)["items"]

    def list(self, **filters: Any) -> Iterator[Json]:
        """Commonest first."""
        return self._transport.items(f"{self._path}/terms", {"limit": 1000, **filters})

    def export(self, format: str = "jsonl", **filters: Any) -> Iterator[bytes]:
        return self._transport.download(f"{self._path}/terms/export", {"format": format, **filters})

    def key_phrases(
        self, limit: int | None = None, background: str | None = None, where: Json | None = None
    ) -> Job:
        body = {"limit": limit, "background": background, "where": where}
        return submit(self._transport, f"{self._path}/key-phrases", body)
