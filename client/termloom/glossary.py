from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

from termloom.judgements import JudgedResource
from termloom.transport import Json, Transport, warn_if_stale


class Glossary(JudgedResource):
    """A corpus's concepts, ranked by the text and by what people have judged.

    Filters are accepted, min_score, set, defined and contains.
    """

    left_out = 0  # The concepts that the last export left out as not sure.

    def __init__(self, transport: Transport, corpus_path: str) -> None:
        self._transport, self.path = transport, f"{corpus_path}/glossary"

    def __repr__(self) -> str:
        return f"<Glossary {self.path}>"

    @cached_property
    def fields(self) -> Json:  # type: ignore[override]
        return self._transport.call("GET", self.path)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.fields["name"]

    def concepts(self, verdict: str | None = None, **filters: Any) -> Iterator[Json]:
        """Best first. Without a `verdict` (accept, reject, undecided or none), all but the rejected."""
        return self._transport.items(f"{self.path}/concepts", {"limit": 500, "verdict": verdict, **filters})

    def lookup(self, term: str) -> Json | None:
        """The concept that has this name, in any inflection."""
        return next(self.concepts(term=term), None)

    def proposals(self, limit: int | None = None) -> list[Json]:
        """The concepts most worth judging, with examples. `version` is then the one that they reflect."""
        page = warn_if_stale(self._transport.call("GET", f"{self.path}/proposals", params={"limit": limit}))
        self.fields = self.reload().fields | {"version": page["version"]}
        return page["items"]

    def judge(
        self,
        accept: Iterable[str] = (),
        reject: Iterable[str] = (),
        undecided: Iterable[str] = (),
        forget: Iterable[str] = (),
        describe: Iterable[Json] = (),
        by: str | None = None,
        seen: int | None = None,
    ) -> Self:
        """A verdict is on the term's whole concept. Accepting a term that the glossary lacks adds it."""
        lists = {"accept": accept, "reject": reject, "undecided": undecided, "forget": forget}
        if single := next((terms for terms in lists.values() if isinstance(terms, str)), None):
            raise TypeError(f"Give a list such as [{single!r}], not a string.")
        body = {name: list(terms) for name, terms in lists.items()}
        return self._change("judgements", {**body, "describe": list(describe), "by": by, "seen": seen})

    def describe(self, term: str, by: str | None = None, seen: int | None = None, **fields: Any) -> Self:
        """Accepts a term with a `definition`, `label` or `code` of your own. None takes one back."""
        return self.judge(describe=[{"term": term, **fields}], by=by, seen=seen)

    def export(self, format: str = "jsonl", **options: Any) -> Iterator[bytes]:
        """As jsonl, csv, parquet or skos. Takes the filters, and title, licence and base."""

        def note(headers: Mapping[str, str]) -> None:
            self.left_out = int(headers.get("X-Left-Out", 0))

        return self._transport.download(f"{self.path}/export", {"format": format, **options}, note)

    def delete(self) -> None:
        """Erases its judgements and their history, which leaves the ranking of the text alone."""
        super().delete()
        self.reload()

    def _adopt(self, fields: Json) -> Self:
        self.fields = fields
        return self
