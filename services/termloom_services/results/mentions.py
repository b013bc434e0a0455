"""A relation's candidate mentions and what was learned about them, as the API reads them."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.strings import among
from termloom_shared.plain import Json

MAX_QUESTIONS = 100
NO_PATTERN = "X … Y"
JUDGEMENTS = {1: "accepted", -1: "rejected", 0: None}
_BATCH = 5_000


class Assertion(IntEnum):
    """Whether a sentence states a relation, hedges it or denies it."""

    AFFIRMED = 0
    UNCERTAIN = 1
    NEGATED = 2


@dataclass(frozen=True)
class Side:
    """The heads or the tails, a value for each candidate."""

    start: np.ndarray  # int32: characters in the document.
    end: np.ndarray
    member: np.ndarray  # int32: index into Mentions.members.
    written: np.ndarray  # int32: index into Mentions.spellings.


@dataclass(frozen=True)
class Mentions:
    """Every place where a possible head and a possible tail share a sentence, in the order of the text."""

    id: np.ndarray  # uint64: a hash of the document's id, the sentence and the spans.
    sentence: np.ndarray  # int32: row of `sentences`.
    head: Side
    tail: Side
    assertion: np.ndarray  # uint8: Assertion.
    pattern: np.ndarray  # int32: index into `pattern_ids` and `phrases`.
    sentences: pa.Table  # document, meta, start, text.
    members: pa.Array
    spellings: pa.Array  # The members that arguments would be if short forms stood for themselves.
    pattern_ids: np.ndarray  # uint64; 0 for arguments too far apart to have a pattern.
    phrases: pa.Array  # Such as "X sold Y".

    def __len__(self) -> int:
        return len(self.id)

    @property
    def pair(self) -> np.ndarray:
        return pair_keys(self.head.member, self.tail.member)

    @property
    def unordered_pair(self) -> np.ndarray:
        head, tail = self.head.member, self.tail.member
        return pair_keys(np.minimum(head, tail), np.maximum(head, tail))

    def names(self, rows: np.ndarray) -> list[list[str]]:
        """Each row's head and tail, as members."""
        heads, tails = (self.members.take(side.member[rows]).to_pylist() for side in (self.head, self.tail))
        return [list(pair) for pair in zip(heads, tails, strict=True)]


@dataclass(frozen=True)
class Scores:
    """What has been learned about the candidates."""

    confidence: np.ndarray  # float32 a candidate, to four decimals.
    cutoff: float
    verdict: np.ndarray  # int8 a candidate: 1 if a person accepted it, -1 if they rejected it.
    pattern_verdict: np.ndarray  # int8 a pattern.
    questions: np.ndarray  # Candidates, the most worth judging first.
    pattern_worth: np.ndarray  # float32 a pattern: how much judging it would teach.
    symmetric: bool
    mirrored: np.ndarray  # bool a candidate: the relation is symmetric, and its reverse stands for the place.

    def pair(self, mentions: Mentions) -> np.ndarray:
        return mentions.unordered_pair if self.symmetric else mentions.pair


def without_documents(
    mentions: Mentions, scores: Scores, documents: Collection[str], lost: Callable[[list[str]], set[str]]
) -> tuple[Mentions, Scores]:
    """A pattern that is left without mentions loses its id, as if it were none.

    One that keeps some may have been worded after a deleted one, and loses its phrase if that is `lost`.
    So does a member, and its short forms then stand for themselves.
    """
    if not documents:
        return mentions, scores
    kept = ~among(mentions.sentences["document"], documents)[mentions.sentence]
    head, tail = (
        Side(*(column[kept] for column in vars(side).values())) for side in (mentions.head, mentions.tail)
    )
    columns = {name: getattr(mentions, name)[kept] for name in ("id", "sentence", "assertion", "pattern")}
    columns["members"] = _renamed(mentions, head, tail, lost)
    used = np.bincount(columns["pattern"], minlength=len(mentions.pattern_ids)) > 0
    touched = np.unique(mentions.pattern[~kept])
    quoting = among(mentions.phrases, lost(mentions.phrases.take(touched[used[touched]]).to_pylist()))
    columns["phrases"] = pc.if_else(quoting, NO_PATTERN, mentions.phrases)
    questions = (np.cumsum(kept) - 1)[scores.questions[kept[scores.questions]]]
    return (
        replace(mentions, **columns, head=head, tail=tail, pattern_ids=mentions.pattern_ids * used),
        replace(
            scores,
            **{name: getattr(scores, name)[kept] for name in ("confidence", "verdict", "mirrored")},
            questions=questions,
        ),
    )


def _renamed(mentions: Mentions, head: Side, tail: Side, lost: Callable[[list[str]], set[str]]) -> pa.Array:
    written = np.full(len(mentions.members), -1)
    for side in (head, tail):
        written[side.member] = side.written
    own = mentions.spellings.take(pa.array(written, mask=written < 0))
    borrowed = mentions.members.filter(pc.not_equal(own, mentions.members))
    return pc.if_else(
        among(mentions.members, lost(borrowed.to_pylist())) & (written >= 0), own, mentions.members
    )


def mention_id(key: int) -> str:
    return f"{key:016x}"


def pattern_id(key: int) -> str | None:
    return f"p{key:016x}" if key else None


def is_pattern_id(one: str) -> bool:
    return one.startswith("p")


def as_keys(ids: list[str]) -> np.ndarray:
    return np.array([int(one.removeprefix("p"), 16) for one in ids], np.uint64)


def judged_assertions(
    mentions: Mentions, scores: Scores, rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Who accepts a mention says that its sentence states the relation, whatever negation was found."""
    assertion = mentions.assertion[rows]
    return np.where(
        (assertion == Assertion.NEGATED) & (scores.verdict[rows] > 0), Assertion.AFFIRMED, assertion
    )


def describe_mentions(mentions: Mentions, scores: Scores, rows: np.ndarray) -> Iterator[Json]:
    for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
        sentences = mentions.sentences.take(mentions.sentence[batch]).to_pylist()
        columns = (
            mentions.id[batch].tolist(),
            sentences,
            _sides(mentions, mentions.head, batch, sentences),
            _sides(mentions, mentions.tail, batch, sentences),
            scores.confidence[batch].tolist(),
            scores.verdict[batch].tolist(),
            judged_assertions(mentions, scores, batch).tolist(),
            mentions.phrases.take(mentions.pattern[batch]).to_pylist(),
            mentions.pattern_ids[mentions.pattern[batch]].tolist(),
        )
        for key, sentence, head, tail, confidence, verdict, assertion, phrase, pattern in zip(
            *columns, strict=True
        ):
            yield {
                "id": mention_id(key),
                "document": sentence["document"],
                "sentence": sentence["text"],
                "sentence_start": sentence["start"],
                "head": head,
                "tail": tail,
                "confidence": round(confidence, 4),
                "assertion": Assertion(assertion).name.lower(),
                "pattern": phrase,
                "pattern_id": pattern_id(pattern),
                "judgement": JUDGEMENTS[verdict],
                "meta": json.loads(sentence["meta"] or "{}"),
            }


def _sides(mentions: Mentions, side: Side, rows: np.ndarray, sentences: list[Json]) -> list[Json]:
    columns = (
        side.start[rows].tolist(),
        side.end[rows].tolist(),
        mentions.members.take(side.member[rows]).to_pylist(),
    )
    return [
        {
            "text": one["text"][start - one["start"] : end - one["start"]],
            "start": start,
            "end": end,
            "member": member,
        }
        for one, start, end, member in zip(sentences, *columns, strict=True)
    ]
