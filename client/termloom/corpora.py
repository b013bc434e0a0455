from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from termloom.expansions import Expansion
from termloom.jobs import Job, submit
from termloom.transport import Json, Transport, segment
from termloom.uploads import Source, upload


class Corpus:
    """`fields` is the corpus as the server last described it."""

    def __init__(self, transport: Transport, fields: Json) -> None:
        self.transport, self.fields = transport, fields
        self.name: str = fields["name"]
        self.path = f"/corpora/{segment(self.name)}"

    def __repr__(self) -> str:
        return f"<Corpus {self.name}>"

    def reload(self) -> "Corpus":
        self.fields = self.transport.call("GET", self.path)
        return self

    def delete(self) -> None:
        self.transport.call("DELETE", self.path)

    def upload(
        self, files: Iterable[Source], on_sent: Callable[[int, int], None] | None = None, **options: Any
    ) -> Job:
        return upload(self.transport, f"{self.path}/documents", files, options, on_sent)

    def preprocess(self, **settings: Any) -> Job:
        return submit(self.transport, f"{self.path}/preprocessings", settings)

    def train(self, **settings: Any) -> Job:
        return submit(self.transport, f"{self.path}/trainings", settings)

    def build(self, **settings: Any) -> Job:
        """Preprocesses and trains, after the uploads that are pending."""
        return submit(self.transport, f"{self.path}/builds", settings)

    def expand(
        self,
        seeds: Sequence[str],
        rejected: Sequence[str] | None = None,
        limit: int | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> Expansion:
        body = {"seeds": seeds, "rejected": rejected, "limit": limit, **options}
        job = submit(self.transport, f"{self.path}/expansions", body, wait=min(timeout or 10, 10))
        return Expansion.from_result(job.wait(timeout))


class Corpora:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def create(
        self,
        name: str,
        files: Iterable[Source] = (),
        language: str | None = None,
        analyzer: str | None = None,
    ) -> Corpus:
        """Returns when `files`, if any, have been read."""
        body = {"name": name, "language": language, "analyzer": analyzer}
        corpus = Corpus(self._transport, self._transport.call("POST", "/corpora", body))
        if files:
            corpus.upload(files).wait()
            corpus.reload()
        return corpus

    def put(self, name: str, **settings: Any) -> Corpus:
        """The corpus of that name, created if need be."""
        return Corpus(self._transport, self._transport.call("PUT", f"/corpora/{segment(name)}", settings))

    def get(self, name: str) -> Corpus:
        return Corpus(self._transport, self._transport.call("GET", f"/corpora/{segment(name)}"))

    def list(self) -> Iterator[Corpus]:
        return (Corpus(self._transport, fields) for fields in self._transport.items("/corpora"))
