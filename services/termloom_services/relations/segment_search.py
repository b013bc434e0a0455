"""Looks for a relation's candidates in all segments side by side, unless an earlier search has."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from termloom_services.arrays.strings import among
from termloom_services.corpus.segment_views import SEGMENTS
from termloom_services.parts import TEXT, Model, Part, as_built
from termloom_services.relations.candidates import steps
from termloom_services.relations.candidates.arguments import Argument, tagger_parts
from termloom_services.relations.candidates.index import Candidates, DescribedPairs
from termloom_services.relations.candidates.spans import require_entities
from termloom_services.sets.tagging.tagger import tagged_part

T = TypeVar("T")

_NONE_JUDGED = np.zeros((0, 5), np.int64)
_STRIDES_A_DOUBLING = 3


class SegmentSearch:
    """Sentences have the corpus's numbers here."""

    def __init__(self, model: Model, head: Argument, tail: Argument) -> None:
        require_entities(model.get(TEXT), (head, tail))
        self.model, self.segments = model, model.get(SEGMENTS)
        taggers = as_built(model, *tagger_parts(model, head, tail))
        tagged = [[tagged_part(one, name) for one in taggers] for name in self.segments.names]
        model.require(*(part for own in tagged for part in own))
        sides = steps.sides_part(head, tail)
        model.build(sides)
        [self._sides] = as_built(model, sides)
        self._known: list[list[Part[Any]]] = [[self._sides, *as_built(model, *own)] for own in tagged]
        self.used: list[Part[Any]] = [self._sides]  # What a search after an increment can use again.

    def each(self, parts: Sequence[Part[T]]) -> list[T]:
        """There is one for each segment. A single one is not worth a job."""
        self.used += parts
        if len(parts) == 1:
            self.model.build(parts[0])
        self.model.require(*parts)
        return list(map(self.model.get, parts))

    def possible(self) -> np.ndarray:
        """The sentences that can hold both arguments."""
        parts = list(map(steps.possible_part, self._known, self.segments.names))
        return self.segments.joined([one.numbers for one in self.each(parts)])

    def spaced_out(self, sentences: np.ndarray, most: int) -> np.ndarray:
        """Each segment is sampled by itself, at one of few strides, so that an increment seldom moves it."""
        stride = max(len(sentences) / most, 1)
        if len(self.segments) > 1:
            stride = 2 ** (np.ceil(np.log2(stride) * _STRIDES_A_DOUBLING) / _STRIDES_A_DOUBLING)
        return self.segments.joined([own[:: int(np.ceil(stride))] for own in self.segments.split(sentences)])

    def candidates(
        self, verbs: Sequence[str], sentences: np.ndarray | None, judged: np.ndarray = _NONE_JUDGED
    ) -> Part[Candidates]:
        """In all the possible sentences, unless some are named. `judged`: see `locate_judged`."""
        segments, firsts, pairs = self.segments, self.segments.first_sentences, []
        named = [None] * len(segments) if sentences is None else segments.split(sentences)
        for number, name in enumerate(segments.names):
            own = judged[(judged[:, 0] >= firsts[number]) & (judged[:, 0] < firsts[number + 1])]
            own[:, 0] -= firsts[number]
            pairs.append(steps.pairs_part(self._known[number], name, verbs, named[number], own.tolist()))
        pairs = self._without_lost_forms(pairs)
        self.used += pairs
        part = steps.candidates_part(self._sides, pairs)
        self.model.build(part)
        return part.stored(self.model.recipe(part))

    def _without_lost_forms(self, pairs: list[Part[DescribedPairs]]) -> list[Part[DescribedPairs]]:
        """A segment is described again if it took a long form from documents that have been deleted."""
        if not (defined := self.segments.abbreviations):
            return pairs
        self.model.require(*pairs)
        borrowed = [self.model.get(part).borrowed for part in pairs]
        lost = {long for own in borrowed for long in own}
        lost -= set(defined.long.filter(among(defined.long, lost)).to_pylist())
        return [
            part if lost.isdisjoint(own) else steps.made_anew(part, self.model)
            for part, own in zip(pairs, borrowed, strict=True)
        ]
