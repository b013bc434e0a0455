"""A set's mentions in its corpus: which of them to judge, and the names among them that are no members."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.groups import best_of, numbered, ranks
from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.matching import Occurrences
from termloom_services.corpus.words import Words
from termloom_services.results.tagged import Tagged
from termloom_shared.plain import Json

_BATCH = 5_000
_NO_MEMBER = {"term": None, "code": None}
_NEW, _REJECTED = -1, -2  # In place of a member's number.


@dataclass(frozen=True)
class SetMentions:
    """What is stored for an open set, and looked up for a closed one."""

    found: Tagged
    members: list[Json]  # Each one's `term` and `code`, by the numbers in `found`.

    @classmethod
    def of(cls, found: Tagged, members: Sequence[Json], rejected: Occurrences) -> Self:
        """It names only members that the text has, so that no purge need look at it.

        A rejected term may have accepted mentions, which make it no new name.
        """
        settled = (found.phrase < 0) & np.isin(found.span_keys(), rejected.span_keys())
        found = replace(found, phrase=np.where(settled, _REJECTED, found.phrase))
        mentioned = set(np.unique(found.phrase).tolist())
        return cls(
            found,
            [
                {"term": one["term"], "code": one["code"]} if number in mentioned else _NO_MEMBER
                for number, one in enumerate(members)
            ],
        )

    def describe(self, text: Text, words: Words, which: np.ndarray | slice = slice(None)) -> Iterator[Json]:
        chosen = self.found.take(which)
        for first in range(0, len(chosen), _BATCH):
            batch = chosen.take(slice(first, first + _BATCH))
            places = describe_occurrences(text, words, batch)
            for number, confidence, place in zip(batch.phrase, batch.shown_confidence(), places, strict=True):
                member = self.members[number] if number >= 0 else _NO_MEMBER
                yield {
                    "member": member["term"],
                    "code": member["code"],
                    **place,
                    "confidence": float(confidence),
                }


def by_doubt(words: Words, found: Tagged) -> np.ndarray:
    """The mentions that are not certain, the most doubtful first. Each further one of a name counts less."""
    doubt, name = found.confidence * (1 - found.confidence), _names(words, found)
    order = np.lexsort((-doubt, name))
    doubt[order] /= 1 + ranks(name[order])
    return np.argsort(-doubt, kind="stable")[: np.count_nonzero(doubt)]


@dataclass(frozen=True)
class NewNames:
    """Names that are neither members nor rejected, the commonest first."""

    examples: Tagged  # Each one's surest mention in its commonest spelling.
    count: np.ndarray
    confidence: np.ndarray  # The mean of its mentions'.

    @classmethod
    def among(cls, text: Text, words: Words, found: Tagged) -> Self:
        found = found.take(found.phrase == _NEW)
        name, (start, end) = _names(words, found), found.characters(words)
        forms = sequence_keys(text.tokens.form, found.start, found.end)
        _, spelling = numbered(mix(name, forms, end - start)[: len(found)])
        count = np.bincount(name)
        confidence = np.bincount(name, found.confidence) / count
        examples = best_of(name, 2 * np.bincount(spelling)[spelling] + found.confidence)
        order = np.lexsort((-confidence, -count))
        return cls(found.take(examples[order]), count[order], confidence[order].round(4))

    def describe(self, text: Text, words: Words, which: slice) -> list[Json]:
        examples = describe_occurrences(text, words, self.examples.take(which))
        columns = examples, self.count[which].tolist(), self.confidence[which].tolist()
        return [
            {
                "term": " ".join(one["text"].split()),
                "count": count,
                "confidence": confidence,
                "examples": [one],
            }
            for one, count, confidence in zip(*columns, strict=True)
        ]


def _names(words: Words, found: Tagged) -> np.ndarray:
    """A number that a name shares with its variants."""
    return numbered(sequence_keys(words.stream, found.first_place, found.end_place))[1]
