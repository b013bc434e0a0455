"""Takes deleted documents' text out of what was made before they were deleted.

A phrase is *lost* if a deleted document has it and no other does. The stored models tell which are.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Part
from termloom_services.results.split_model import SplitModel
from termloom_shared.plain import Json

_REPORTS = ("skipped", "warnings")  # On an upload's files.
# Fields that hold Termloom's words or the user's, and never the corpus's. Any other may quote it.
_NOT_QUOTED = {
    *("id", "pattern_id", "code", "meta", "model", "stale", "notes", "set", "member_of", "source", *_REPORTS),
    *("kind", "type", "pos", "assertion", "judgement", "verdict", "via", "band", "doubt", "why", "reason"),
    *("method", "options", "option", "value", "head_types", "tail_types", "seed_patterns"),
}
_BLANKS = re.compile(r"\b[XY]\b|_")  # In patterns and contexts.
_SENTENCE_ENDS = re.compile(r"[.!?](?:\s|$)|[。！？\n]")
_SHORTEST_SENTENCE = 12  # Characters. Two texts share a shorter one by chance.


class Redaction:
    def __init__(
        self,
        tombstones: Mapping[int, Sequence[str]],
        models: Iterable[tuple[int, Any]],
        load: Callable[[Any, Part[Any]], Any],
    ) -> None:
        """`tombstones` has the ids that each revision removed.

        A model is its revision and what to `load` its parts from; None if it cannot be read.
        """
        self._tombstones = tombstones
        self._models: list[SplitModel] = []
        # Where nothing tells what the deleted documents said, only what the others say is kept.
        self._blind = False
        for revision, model in models:
            if model:
                self._models.append(
                    SplitModel(load(model, TEXT), load(model, WORDS), self.documents(revision))
                )
            else:
                self._blind |= revision < max(tombstones)
        self._verdicts: dict[str, bool] = {}  # On words and phrases,
        self._is_lost: dict[str, bool] = {}  # and on the strings that hold them.

    def documents(self, since: int) -> set[str]:
        """The ids of those that were deleted or replaced after a revision."""
        return {one for revision, ids in self._tombstones.items() if revision > since for one in ids}

    def lost(self, strings: Iterable[str]) -> set[str]:
        """Those with a lost word or phrase."""
        distinct = set(strings)
        if pieces := {one: _pieces(one) for one in distinct - self._is_lost.keys()}:
            self._decide({piece for own in pieces.values() for piece in own})
            self._is_lost |= {one: any(map(self._verdicts.__getitem__, own)) for one, own in pieces.items()}
        return set(filter(self._is_lost.__getitem__, distinct))

    def apply(self, answer: Json, since: int) -> Json:
        """Without the items of its lists that quote deleted text. It was made from revision `since`."""
        documents = self.documents(since)
        answer = answer | {
            name: [report for report in answer[name] if documents.isdisjoint(_reported(report))]
            for name in _REPORTS
            if name in answer
        }

        def quotations(item: Any) -> Iterable[str]:
            located = isinstance(item, dict) and "document" in item and not self._blind
            return () if located else _strings(item)

        def is_deleted(item: Any) -> bool:
            return isinstance(item, dict) and item.get("document") in documents

        items = list(_items(answer))
        lost = self.lost(one for item in items for one in quotations(item))
        if not lost and not any(map(is_deleted, items)):
            return answer
        return _without(answer, lambda item: is_deleted(item) or not lost.isdisjoint(quotations(item)))

    def apply_to_problem(self, problem: Json, since: int) -> Json:
        """Its `detail` says in words what its lists hold, as in "Did you mean"."""
        kept = self.apply(problem, since)
        return (
            kept if kept == problem else kept | {"detail": "The details quoted documents that were deleted."}
        )

    def apply_to_job(self, result: Json | None, error: Json | None, since: int, sent: bool) -> Json:
        """Both by name. A result that loses something says so."""
        kept = result and (self._apply_to_sent(result) if sent else self.apply(result, since))
        return {
            "result": kept if kept == result else {**(kept or {}), "purged": True},
            "error": error and self.apply_to_problem(error, since),
        }

    def _apply_to_sent(self, answer: Json) -> Json:
        """For an answer about text that came with the request, which may be that of a deleted document."""
        self._decide({one for item in _items(answer) for one in _sent_phrases(item)})
        return _without(answer, lambda item: any(map(self._verdicts.__getitem__, _sent_phrases(item))))

    def _decide(self, phrases: set[str]) -> None:
        new = list(phrases - self._verdicts.keys())
        lost = np.full(len(new), self._blind)
        spellings = list(enumerate(new))
        for model in self._models:
            lost |= model.deleted_has(new)
            for number, form in model.deleted_forms(new):
                lost[number] = True
                spellings.append((number, form))
        for model in self._models:
            doubtful = [one for one in spellings if lost[one[0]]]
            kept = model.rest_has([spelling for _, spelling in doubtful])
            lost[[number for number, _ in compress(doubtful, kept)]] = False
        self._verdicts |= zip(new, lost.tolist(), strict=True)


def _pieces(string: str) -> set[str]:
    """A pattern's words need not stand together in the text. "Vitamin X" is no pattern."""
    phrases = [phrase.strip() for phrase in _BLANKS.split(string)]
    return {
        one
        for one in (string, *phrases, *(word for phrase in phrases for word in phrase.split()))
        if any(map(str.isalnum, one))
    }


def _reported(report: Json) -> tuple[str, str]:
    """The ids that it may name. A page or a row follows a file's name after a comma."""
    return report["source"], report["source"].rpartition(", ")[0]


def _sent_phrases(item: Any) -> list[str]:
    """Its sentences. A tagged mention has none, and stands for its words."""
    if not isinstance(item, dict):
        return []
    if "member" in item:
        return [item["text"]]
    text = item.get("text") if "mentions" in item else item.get("sentence")
    return [one for one in map(str.strip, _SENTENCE_ENDS.split(text or "")) if len(one) >= _SHORTEST_SENTENCE]


def _strings(item: Any) -> Iterator[str]:
    """An item's own strings. Those in its fields' lists are items themselves."""
    if isinstance(item, str):
        yield item
    elif isinstance(item, list):
        for value in item:
            yield from _strings(value)
    elif isinstance(item, dict):
        for name, value in item.items():
            if name not in _NOT_QUOTED and not isinstance(value, list) and not _is_definition(name, value):
                yield from _strings(value)
        if "name" in item:  # A suggested set's may be its first seed, spelt so that it no longer matches.
            yield from item.get("seeds", ())[:1]


def _items(value: Any) -> Iterator[Any]:
    """The items of all its lists, however deep."""
    if isinstance(value, list):
        for item in value:
            yield item
            yield from _items(item)
    elif isinstance(value, dict):
        for name, inner in value.items():
            if _is_definition(name, inner):
                yield inner
            elif name not in _NOT_QUOTED:
                yield from _items(inner)


def _is_definition(field: str, value: Any) -> bool:
    """A concept's. It is an item of its own, so that the concept outlasts it."""
    return field == "definition" and isinstance(value, dict) and "document" in value


def _without(value: Any, goes: Callable[[Any], bool]) -> Any:
    if isinstance(value, list):
        return [_without(item, goes) for item in value if not goes(item)]
    if isinstance(value, dict):
        return {
            name: inner if name in _NOT_QUOTED else _without(inner, goes) for name, inner in value.items()
        } | {name: None for name, inner in value.items() if _is_definition(name, inner) and goes(inner)}
    return value
