"""A model's segments as texts of their own, for parts that are made a segment at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.records import take_rows
from termloom_services.arrays.tallies import Tally
from termloom_services.corpus.abbreviations import AbbreviationPairs
from termloom_services.corpus.segments import CENSUS_TOTALS, SEGMENT_TERMS, SEGMENT_TEXT, SEGMENT_WORDS
from termloom_services.corpus.views import first_places, first_tokens
from termloom_services.corpus.words import WORDS, Readings, Words, WordStream, WordTable
from termloom_services.parts import TEXT, Part
from termloom_services.pieces import Pieces


@dataclass(frozen=True)
class _WordsOfSegment(Words):
    """Its `vocabulary` has a row for each of the segment's forms, but the values are the corpus's."""

    corpus: Words

    def read(self, phrases: Sequence[str], *, as_list: bool = True) -> Readings:
        """A phrase means the same in every segment."""
        return self.corpus.read(phrases, as_list=as_list)


class Segments:
    """A segment's name is a `Part.piece`, and holds in every model that has it. A single one has none."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces, listed = pieces, pieces.catalog.segments
        self.names: list[str | None] = (
            [one["pieces"][SEGMENT_WORDS.name] for one in listed] if len(listed) > 1 else [None]
        )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def first_tokens(self) -> list[int]:
        return first_tokens(self.pieces).tolist()

    @cached_property
    def first_places(self) -> list[int]:
        return first_places(self.pieces).tolist()

    @cached_property
    def first_sentences(self) -> list[int]:
        return offsets_of(np.array([len(one.repeated) for one in self.pieces.all(SEGMENT_TEXT)])).tolist()

    @cached_property
    def abbreviations(self) -> AbbreviationPairs | None:
        """Those of all the segments, if there are several. The ones that most of them define come first."""
        if len(self) == 1 or not (totals := self.pieces.all(CENSUS_TOTALS)):
            return None
        defined = Tally.joined([one.abbreviations for one in totals])
        defined = defined.take(np.argsort(-defined.counts[:, 0], kind="stable"))
        return AbbreviationPairs(defined.label("short"), defined.label("long"))

    def open(self, name: str | None) -> tuple[Text, Words]:
        """Positions count from the segment's start, and words have the corpus's ids."""
        corpus: Words = self.pieces.view(WORDS.view)
        if name is None:
            return self.pieces.view(TEXT.view), corpus
        number = self.names.index(name)
        text, own = self.pieces.one(SEGMENT_TEXT, number), self.pieces.one(SEGMENT_WORDS, number)
        counts, forms = np.zeros(len(corpus.offsets) - 1, np.int32), np.zeros(len(text.tokens.forms), int)
        counts[own.keys] = np.diff(own.offsets)
        forms[text.tokens.form] = self.pieces.one(SEGMENT_TERMS, number).form
        return text, _WordsOfSegment(
            **{field: getattr(corpus, field) for field in WordTable.__annotations__},
            **{field: getattr(own, field) for field in WordStream.__annotations__},
            places=own.places,
            offsets=offsets_of(counts),
            vocabulary=take_rows(corpus.vocabulary, forms),
            corpus=corpus,
        )

    def split(self, sentences: np.ndarray) -> list[np.ndarray]:
        """The corpus's sentences, which are in order, as each segment numbers them."""
        firsts = self.first_sentences
        parts = np.split(sentences, np.searchsorted(sentences, firsts[1:-1]))
        return [own - first for own, first in zip(parts, firsts, strict=False)]

    def joined(self, sentences: Sequence[np.ndarray]) -> np.ndarray:
        """The reverse of `split`."""
        firsts = self.first_sentences
        return np.concatenate([own + first for own, first in zip(sentences, firsts, strict=False)])


SEGMENTS = Part("segments", Segments, view=f"{__name__}:Segments")
