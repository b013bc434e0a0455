import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from termloom.jobs import Job, submit
from termloom.judgements import JudgedResource
from termloom.sources import Source
from termloom.transport import Json, Transport, segment, warn_if_stale
from termloom.uploads import upload

# Each is (headword, term) or (headword, term, type).
Pairs = Iterable[Sequence[str]]


class Thesaurus(JudgedResource):
    """A stored thesaurus, with its edits."""

    left_out = 0  # The pairs that the last export did not hold.
    # How many search rules the last export gained and lost against the one before, if there was one.
    rules_changed: tuple[int, int] | None = None

    def __repr__(self) -> str:
        return f"<Thesaurus {self.name}>"

    def regenerate(self, **changes: Any) -> Job:
        """With the same options but for the `changes`. Judgements stay."""
        return submit(self._transport, self.path, {**self.reload().fields["options"], **changes}, "PUT")

    def lookup(self, word: str, word_list: str | None = None, limit: int | None = None) -> Json:
        query = {"word": word, "word_list": word_list, "limit": limit}
        return warn_if_stale(self._transport.call("GET", f"{self.path}/lookup", params=query))

    def explain(self, word: str, term: str) -> Json:
        """Whether a search engine's file holds the pair (`in_file`), and `why`."""
        return self._transport.call("GET", f"{self.path}/lookup", params={"word": word, "term": term})["pair"]

    def questions(self, limit: int | None = None, set: str | None = None) -> list[Json]:
        """The likeliest synonyms that are neither sure nor judged, perhaps only of a set's members."""
        query = {"limit": limit, "set": set}
        return warn_if_stale(self._transport.call("GET", f"{self.path}/questions", params=query))["items"]

    def rule_changes(self, min_score: float | None = None, accepted: bool | None = None) -> Iterator[Json]:
        """The search rules that went and came with the last export that had these options."""
        return self._transport.items(
            f"{self.path}/rule-changes", {"min_score": min_score, "accepted": accepted}
        )

    def entries(self, prefix: str | None = None) -> Iterator[Json]:
        """Commonest first."""
        return self._transport.items(f"{self.path}/entries", {"prefix": prefix})

    def judge(
        self,
        accept: Pairs = (),
        reject: Pairs = (),
        add: Pairs = (),
        forget: Pairs = (),
        by: str | None = None,
        seen: int | None = None,
    ) -> "Thesaurus":
        verdicts = {"accept": accept, "reject": reject, "add": add, "forget": forget}
        body = {verdict: list(map(_pair, pairs)) for verdict, pairs in verdicts.items()}
        return self._change("judgements", {**body, "by": by, "seen": seen})

    def judgements(self, headword: str | None = None) -> Iterator[Json]:
        return self._transport.items(f"{self.path}/judgements", {"headword": headword})

    def export(
        self, format: str = "jsonl", min_score: float | None = None, **options: Any
    ) -> Iterator[bytes]:
        """Also takes accepted, title, licence and base."""

        def note(headers: Mapping[str, str]) -> None:
            self.left_out = int(headers.get("X-Left-Out", 0))
            added, removed = (headers.get(f"X-Rules-{change}") for change in ("Added", "Removed"))
            self.rules_changed = (int(added), int(removed)) if added and removed else None

        query = {"format": format, "min_score": min_score, **options}
        return self._transport.download(f"{self.path}/export", query, note)

    def evaluate(
        self,
        reference: Iterable[Source],
        sweep: Mapping[str, Sequence[Any]] | None = None,
        plots: str | None = None,
    ) -> Job:
        """`sweep` names options to vary one at a time, as in {"window": [5, 8, 12]}."""
        query = {"sweep": json.dumps(sweep) if sweep else None, "plots": plots}
        return upload(self._transport, f"{self.path}/evaluations", reference, query)


class Thesauri:
    def __init__(self, transport: Transport, corpus_path: str) -> None:
        self._transport, self._path = transport, f"{corpus_path}/thesauri"

    def create(self, name: str, timeout: float | None = None, **options: Any) -> Thesaurus:
        """Returns once the thesaurus has been made."""
        submit(self._transport, self._path, {"name": name, **options}).wait(timeout)
        return self.get(name)

    def put(self, name: str, timeout: float | None = None, **options: Any) -> Thesaurus:
        """Creates or regenerates it, and keeps its judgements."""
        self.start(name, **options).wait(timeout)
        return self.get(name)

    def start(self, name: str, **options: Any) -> Job:
        """As `put`, without waiting."""
        return submit(self._transport, f"{self._path}/{segment(name)}", options, "PUT")

    def get(self, name: str) -> Thesaurus:
        return Thesaurus(
            self._transport, self._path, self._transport.call("GET", f"{self._path}/{segment(name)}")
        )

    def list(self) -> Iterator[Thesaurus]:
        return (
            Thesaurus(self._transport, self._path, fields) for fields in self._transport.items(self._path)
        )


def _pair(words: Sequence[str]) -> Json:
    if isinstance(words, str):
        raise TypeError(f'Give pairs such as [("car", "automobile")], not the string {words!r}.')
    return dict(zip(("headword", "term", "type"), words, strict=False))
