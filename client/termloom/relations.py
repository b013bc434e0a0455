from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from termloom.documents import where_param
from termloom.jobs import Job, submit
from termloom.judgements import JudgedResource
from termloom.sources import Source
from termloom.transport import Json, Transport, segment
from termloom.uploads import upload

_QUICK_SECONDS = 10


class Relation(JudgedResource):
    """Mentions, pairs and patterns are dicts. A change returns once the relation has been learned again."""

    def __repr__(self) -> str:
        return f"<Relation {self.name}>"

    def mentions(self, **filters: Any) -> Iterator[Json]:
        """The filters are min_confidence, negated, pattern, head, tail and where."""
        return self._transport.lines(f"{self.path}/export", _query(filters))

    def pairs(self, **filters: Any) -> Iterator[Json]:
        return self.mentions(rows="pairs", **filters)

    def export(self, format: str = "jsonl", rows: str = "mentions", **filters: Any) -> Iterator[bytes]:
        return self._transport.download(
            f"{self.path}/export", _query({"format": format, "rows": rows, **filters})
        )

    def questions(self, limit: int = 20) -> list[Json]:
        return list(self._transport.items(f"{self.path}/questions", {"limit": limit}))

    def patterns(self, status: str = "open") -> Iterator[Json]:
        """Those most worth judging ("open"), behind the result ("found"), or "judged"."""
        return self._transport.items(f"{self.path}/patterns", {"status": status})

    def judge(
        self,
        accept: Iterable[str] = (),
        reject: Iterable[str] = (),
        undecided: Iterable[str] = (),
        timeout: float | None = None,
        by: str | None = None,
        seen: int | None = None,
    ) -> "Relation":
        """Takes the ids of mentions and patterns."""
        body = {"accept": list(accept), "reject": list(reject), "undecided": list(undecided)}
        return self._change("judgements", {**body, "by": by, "seen": seen}, timeout)

    def judgements(self) -> Iterator[Json]:
        return self._transport.items(f"{self.path}/judgements")

    def extract(
        self, text: str | Sequence[Mapping[str, str]], timeout: float | None = None, **options: Any
    ) -> list[Json]:
        """The mentions in a text, or in documents `{id, text}`."""
        body = {"text" if isinstance(text, str) else "documents": text, **options}
        return _result(self._transport, f"{self.path}/extractions", body, timeout)["mentions"]

    def extract_files(self, files: Iterable[Source], **options: Any) -> Job:
        """Its result has the `mentions` in files or folders of any format, and what was `skipped`."""
        return upload(self._transport, f"{self.path}/file-extractions", files, options)

    def evaluate(self, gold: Iterable[Source], type: str | None = None, match: str | None = None) -> Job:
        """`gold` lists JSON Lines files, or brat files and folders."""
        return upload(self._transport, f"{self.path}/evaluations", gold, {"type": type, "match": match})

    def _change(self, route: str, body: Json, timeout: float | None = None) -> Self:
        return self._adopt(_result(self._transport, f"{self.path}/{route}", body, timeout))


class Relations:
    """A definition has the fields of the HTTP call, such as head_set, tail_types, seed_verbs and method."""

    def __init__(self, transport: Transport, corpus_path: str) -> None:
        self._transport, self._corpus_path, self._path = transport, corpus_path, f"{corpus_path}/relations"

    def create(self, name: str, timeout: float | None = None, **definition: Any) -> Relation:
        """Returns once the relation has been learned."""
        return Relation(
            self._transport,
            self._path,
            _result(self._transport, self._path, {"name": name, **definition}, timeout),
        )

    def put(self, name: str, timeout: float | None = None, **definition: Any) -> Relation:
        """Creates or regenerates it, and keeps its judgements."""
        return Relation(self._transport, self._path, self.start(name, **definition).wait(timeout))

    def start(self, name: str, **definition: Any) -> Job:
        """As `put`, without waiting."""
        return submit(self._transport, f"{self._path}/{segment(name)}", definition, "PUT")

    def suggest(self, **arguments: Any) -> Job:
        """Its result lists `suggestions`: the relations that are frequent between two sets or types."""
        return submit(self._transport, f"{self._corpus_path}/relation-suggestions", arguments)

    def get(self, name: str) -> Relation:
        return Relation(
            self._transport, self._path, self._transport.call("GET", f"{self._path}/{segment(name)}")
        )

    def list(self) -> Iterator[Relation]:
        return (Relation(self._transport, self._path, fields) for fields in self._transport.items(self._path))


def _result(transport: Transport, path: str, body: Json, timeout: float | None) -> Json:
    return submit(transport, path, body, wait=min(timeout or _QUICK_SECONDS, _QUICK_SECONDS)).wait(timeout)


def _query(filters: Json) -> Json:
    return {**filters, "where": where_param(filters.get("where"))}
