"""The parts that lead to a relation's candidates. Most are a segment's, and last as long as it does.

Their `known` is the sides, then the segment's mentions of each open set.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from termloom_services.annotation import Text
from termloom_services.corpus.segment_views import SEGMENTS, Segments
from termloom_services.corpus.words import Words
from termloom_services.parts import Model, Part
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.index import (
    Candidates,
    DescribedPairs,
    describe_pairs,
    join_pairs,
    sentences_with,
)
from termloom_services.relations.candidates.spans import known_spans
from termloom_services.results.tagged import Tagged
from termloom_shared.plain import Json, Progress


@dataclass(frozen=True)
class Sides:
    """Stored once, since sets may be large and every segment's job needs them."""

    fields: list[Json]

    def arguments(self) -> list[Argument]:
        return [Argument(**one) for one in self.fields]


@dataclass(frozen=True)
class SentenceNumbers:
    """In order."""

    numbers: np.ndarray


def sides_part(head: Argument, tail: Argument) -> Part[Sides]:
    return Part("sides", Sides, f"{__name__}:store_sides", (), {"fields": [head.as_json(), tail.as_json()]})


def possible_part(known: Sequence[Part[Any]], segment: str | None) -> Part[SentenceNumbers]:
    """The sentences that can hold both arguments."""
    builder, needs = f"{__name__}:find_possible", (SEGMENTS, *known)
    return Part("sentences", SentenceNumbers, builder, needs, {"segment": segment}, piece=segment)


def pairs_part(
    known: Sequence[Part[Any]],
    segment: str | None = None,
    verbs: Sequence[str] = (),
    sentences: np.ndarray | None = None,
    judged: Sequence[list[int]] = (),
) -> Part[DescribedPairs]:
    """See `describe_pairs`. The sentences are parsed first."""
    settings = {
        "segment": segment,
        "verbs": list(verbs),
        "sentences": None if sentences is None else sentences.tolist(),
        "judged": sorted(judged),
    }
    builder, needs = f"{__name__}:describe_segment", (SEGMENTS, *known)
    return Part("pairs", DescribedPairs, builder, needs, settings, piece=segment, takes_model=True)


def made_anew(pairs: Part[DescribedPairs], model: Model) -> Part[DescribedPairs]:
    """Its recipe is that of no other model's."""
    return replace(pairs, settings={**pairs.settings, "only_for": model.recipe(SEGMENTS)})


def candidates_part(sides: Part[Sides], pairs: Sequence[Part[DescribedPairs]]) -> Part[Candidates]:
    """`pairs` has each segment's."""
    builder, settings = f"{__name__}:join_segments", {"verbs": pairs[0].settings["verbs"]}
    return Part("candidates", Candidates, builder, (SEGMENTS, sides, *pairs), settings, version=16)


def store_sides(*, fields: list[Json], progress: Progress) -> Sides:
    return Sides(fields)


def find_possible(
    segments: Segments, sides: Sides, *tagged: Tagged, segment: str | None, progress: Progress
) -> SentenceNumbers:
    return SentenceNumbers(_possible(*segments.open(segment), sides.arguments(), tagged).astype(np.int32))


def describe_segment(
    segments: Segments,
    sides: Sides,
    *tagged: Tagged,
    model: Model,
    segment: str | None,
    verbs: list[str],
    sentences: list[int] | None,
    judged: list[list[int]],
    progress: Progress,
    only_for: str = "",
) -> DescribedPairs:
    (text, words), arguments = segments.open(segment), sides.arguments()
    named = None if sentences is None else np.array(sentences, np.int64)
    if not text.parses.covered.all():
        wanted = _possible(text, words, arguments, tagged) if named is None else named
        wanted = np.union1d(wanted, np.array([row[0] for row in judged], np.int64))
        text = model.annotated(segments.names.index(segment), wanted)
    corpus = words, segments.abbreviations
    return describe_pairs(
        text, words, arguments, tagged, verbs, named, progress=progress, judged=judged, corpus=corpus
    )


def join_segments(
    segments: Segments, sides: Sides, *pairs: DescribedPairs, verbs: list[str], progress: Progress
) -> Candidates:
    return join_pairs(pairs, sides.arguments(), verbs, segments.first_tokens, segments.first_sentences)


def _possible(text: Text, words: Words, sides: list[Argument], tagged: Sequence[Tagged]) -> np.ndarray:
    return sentences_with(text, sides, known_spans(text, words, sides, tagged))
