"""Takes deleted documents' text out of what was made before they were deleted.

A phrase is *lost* if a deleted document has it and no other does. The stored models tell which are.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import among, positions
from termloom_services.corpus.matching import find_readings
from termloom_services.corpus.words import WORDS, Readings, Words
from termloom_services.parts import TEXT, Part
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
        self._models: list[_SplitModel] = []
        # Where nothing tells what the deleted documents said, only what the others say is kept.
        self._blind = False
        for revision, model in models:
            if model:
                self._models.append(
                    _SplitModel(load(model, TEXT), load(model, WORDS), self.documents(revision))
                )
            else:
                self._blind |= revision < max(tombstones)
        self._verdicts: dict[str, bool] = {}

    def documents(self, since: int) -> set[str]:
        """The ids of those that were deleted or replaced after a revision."""
        return {one for revision, ids in self._tombstones.items() if revision > since for one in ids}

    def lost(self, strings: Iterable[str]) -> set[str]:
        """Those with a lost word or phrase."""
        pieces = {one: _pieces(one) for one in strings}
        self._decide({piece for own in pieces.values() for piece in own})
        return {one for one, own in pieces.items() if any(map(self._verdicts.__getitem__, own))}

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

        lost = self.lost(one for item in _items(answer) for one in quotations(item))
        return _without(
            answer,
            lambda item: (
                (isinstance(item, dict) and item.get("document") in documents)
                or not lost.isdisjoint(quotations(item))
            ),
        )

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
        for model in self._models:
            lost |= model.deleted_has(new)
        for model in self._models:
            doubtful = np.flatnonzero(lost)
            lost[doubtful] = ~model.rest_has([new[number] for number in doubtful])
        self._verdicts |= zip(new, lost.tolist(), strict=True)


class _SplitModel:
    """A model's text in two parts: the documents that have been deleted, and the rest."""

    def __init__(self, text: Text, words: Words, deleted: set[str]) -> None:
        rows, tokens = np.flatnonzero(among(text.documents["id"], deleted)), text.tokens
        self._words, self._tags = words, text.tags
        self._tokens = [tokens.sentence_starts[tokens.document_starts[bound]] for bound in (rows, rows + 1)]
        self._starts, self._ends = map(words.places_of, self._tokens)
        # The last count is for the word -1.
        self._counts = np.bincount(
            words.stream[spread(self._starts, self._ends)[1]], minlength=len(words.offsets)
        )

    def deleted_has(self, phrases: list[str]) -> np.ndarray:
        if not len(self._starts):
            return np.zeros(len(phrases), bool)
        return self._has(phrases, lambda word: self._counts[word], deleted=True)

    def rest_has(self, phrases: list[str]) -> np.ndarray:
        return self._has(phrases, lambda word: self._words.counts(word) - self._counts[word], deleted=False)

    @cached_property
    def _lemmas(self) -> dict[bool, pa.Array]:
        """Of the deleted documents and of the rest. A headword may be one that the text never spells."""
        lemma, lemmas = self._tags.lemma, pc.utf8_lower(self._tags.lemmas)
        inside = np.bincount(lemma[spread(*self._tokens)[1]], minlength=len(lemmas))
        outside = np.bincount(lemma, minlength=len(lemmas)) - inside
        return {True: lemmas.filter(inside > 0), False: lemmas.filter(outside > 0)}

    def _has(
        self, phrases: list[str], count: Callable[[np.ndarray], np.ndarray], deleted: bool
    ) -> np.ndarray:
        """The counts settle single words, and rule most phrases out without a search."""
        found, readings = np.zeros(len(phrases), bool), self._words.read(phrases, as_list=False)
        lengths = np.diff(readings.offsets)
        owner = np.repeat(np.arange(len(lengths)), lengths)
        possible = np.bincount(owner, count(readings.words) > 0, len(lengths)) == lengths
        found[readings.phrase[possible & (lengths == 1)]] = True
        spelt = np.bincount(owner, self._words.counts(readings.words) > 0, len(lengths)) == lengths
        if len(unspelt := np.setdiff1d(np.arange(len(phrases)), readings.phrase[spelt])):
            wanted = [phrases[number].lower() for number in unspelt]
            found[unspelt] = positions(wanted, self._lemmas[deleted]) >= 0
        longer: Readings = readings.take(np.flatnonzero(possible & (lengths > 1)))
        for matches in find_readings(self._words, longer):
            opened, closed = (
                np.searchsorted(bounds, matches.start, "right") for bounds in (self._starts, self._ends)
            )
            found[matches.phrase[(opened > closed) == deleted]] = True
        return found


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
