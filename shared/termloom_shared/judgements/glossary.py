"""The log of a glossary. Its subjects are terms, and each field that people may write for a term.

A field is a subject of its own, so that two definitions conflict whatever verdicts came between them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import delete
from sqlalchemy.orm import Session

from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.judgements.log import ACCEPT, VERDICTS, Edits, Log
from termloom_shared.judgements.terms import tidy_term
from termloom_shared.plain import Json
from termloom_shared.records.glossaries import GlossaryRecord, glossary_of
from termloom_shared.records.judgements import JudgementLog, VerdictConflict
from termloom_shared.spelling import term_key

MAX_GLOSSARY_JUDGEMENTS = 100_000
FIELDS = ("label", "definition", "code")
_DESCRIBE, _FORGET = "describe", "forget"


def named_terms(request: Json) -> Iterator[str]:
    for name in (*VERDICTS, _FORGET):
        yield from request[name]
    yield from (one["term"] for one in request[_DESCRIBE])


class GlossaryLog(Log[GlossaryRecord]):
    shown = ("term", *FIELDS)

    @staticmethod
    def _find(session: Session, corpus_id: str, _name: str) -> GlossaryRecord:
        return glossary_of(session, corpus_id)

    def judge(self, request: Json, names: Mapping[str, Sequence[str]]) -> int | None:
        """Takes a loaded `GlossaryJudgements`, and the names of each of its terms' concepts.

        What is said of a term goes to the names of its concept that are judged already, or else to the first.
        """
        keys = {term: [*map(term_key, names.get(term, ())), term_key(term)] for term in named_terms(request)}
        self.loaded.load(
            {_subject(key, one) for own in keys.values() for key in own for one in ("", *FIELDS)}
        )
        edits: Edits = {}

        def put(term: str, field: str, edit: Json | None) -> None:
            subjects = [_subject(key, field) for key in keys[term]]
            said = ((one, self.loaded.states.get(one) or edits.get(one)) for one in subjects)
            judged = {subject: state["term"] for subject, state in said if state}
            for subject, name in (judged or {subjects[0]: tidy_term(term)}).items():
                if not self._concurs(edits.setdefault(subject, edit and edit | {"term": name}), edit):
                    detail = f"The concept of {term!r} is judged in two ways at once. Name it only once."
                    raise InvalidInput("conflicting_judgements", detail)

        for verdict in VERDICTS:
            for term in request[verdict]:
                put(term, "", {"verdict": verdict})
        for described in request[_DESCRIBE]:
            written = {field: described[field] for field in FIELDS if field in described}
            if any(written.values()):
                put(described["term"], "", {"verdict": ACCEPT})
            for field, text in written.items():
                edit = None if text is None else {"verdict": _DESCRIBE, field: tidy_term(text)}
                put(described["term"], field, edit)
        for term in request[_FORGET]:
            for field in ("", *FIELDS):
                put(term, field, None)
        edits = {subject: edit for subject, edit in edits.items() if edit or self.loaded.states.get(subject)}
        return self.record(edits, judge=request.get("by"), seen=request.get("seen"))

    def statements(self) -> list[Json]:
        """Oldest first. Each is a `term` with its `verdict` or with one of the `FIELDS`."""
        return [
            {name: value for name, value in state.items() if (name, value) != ("verdict", _DESCRIBE)}
            for state in self.states().values()
        ]

    def erase(self) -> None:
        """With its history. The next use starts a new glossary."""
        self.session.execute(delete(JudgementLog).filter_by(id=self.id))
        self.session.execute(delete(GlossaryRecord).filter_by(id=self.owner.id))

    @classmethod
    def summarize(
        cls, edits: Edits, held: Edits | None = None, settled: Sequence[VerdictConflict] = ()
    ) -> Json:
        summary = super().summarize(edits, held, settled)
        written = sum(edit is not None and edit["verdict"] == _DESCRIBE for edit in edits.values())
        return summary | {"accepted": summary["accepted"] - written, "other": summary["other"] + written}

    @staticmethod
    def _name(subject: str, edit: Json | None) -> str:
        key, _, field = subject.partition("\t")
        return (edit["term"] if edit else key) + (f" ({field})" if field else "")

    def _agrees(self, one: Json, other: Json) -> bool:
        return all(one.get(name) == other.get(name) for name in ("verdict", *FIELDS))

    def _count(self, states: dict[str, Json]) -> Counter[str]:
        if not all(isinstance(text, str) for state in states.values() for text in state.values()):
            raise TypeError("Only a damaged archive has other values than text.")
        return super()._count(states)

    def _stored(self) -> None:
        if self.counts.total() > MAX_GLOSSARY_JUDGEMENTS:
            raise LimitExceeded(
                "glossary_too_large",
                f"A glossary holds up to {MAX_GLOSSARY_JUDGEMENTS:,} verdicts and written fields. "
                "Keep long lists in sets.",
            )

    def _title(self) -> str:
        return "The glossary"


def _subject(key: str, field: str) -> str:
    return f"{key}\t{field}" if field else key
