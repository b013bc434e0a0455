"""Reads a text for taggers, some sentences at a time. Several taggers share the work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from termloom_services.annotation import Entity, Text, Tokens
from termloom_services.arrays.groups import numbered, pair_keys, positions_in
from termloom_services.arrays.keys import mix
from termloom_services.corpus.abbreviations import locate_abbreviations
from termloom_services.corpus.matching import Matches, Occurrences, find
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.results.members import find_members
from termloom_services.sets.tagging.features import SpanFeatures, describe
from termloom_services.sets.tagging.passage import Joint, Passage, WordShape
from termloom_services.sets.tagging.spans import possible_spans
from termloom_shared.plain import Json

_TOKENS_AT_ONCE = 100_000


@dataclass(frozen=True)
class HomeCorpus:
    """The corpus that a tagger was learnt from, by which it knows words and terms."""

    tokens: Tokens
    words: Words
    terms: TermIndex

    def familiar(self, word: np.ndarray) -> np.ndarray:
        """Which words stand in several documents. The others are as good as new, and are learnt as such."""
        distinct, number = numbered(word)
        offsets, found = self.words.offsets, np.zeros(len(distinct), bool)
        known = np.flatnonzero(self.words.counts(np.where(distinct < len(offsets) - 1, distinct, -1)) > 1)
        bounds = np.concatenate([offsets[distinct[known]], offsets[distinct[known] + 1] - 1])
        first, last = self.tokens.stretch_of(self.words.token[self.words.places[bounds]]).reshape(2, -1)
        found[known] = first != last
        return found[number]


@dataclass(frozen=True)
class SourceText:
    """A text to be tagged: the home corpus, a segment of it, or a new one."""

    home: HomeCorpus
    text: Text
    words: Words
    has_tags: bool  # From an analyzer. A segment goes by its corpus.


@dataclass(frozen=True)
class JudgedNames:
    """Where a text has a set's members and its rejected terms, in the text's order."""

    members: Occurrences
    rejected: Occurrences

    @staticmethod
    def of(words: Words, open_set: Json) -> "JudgedNames":
        found = find_members(words, open_set["members"]), find(words, open_set["rejected"])
        return JudgedNames(*(one.take(np.argsort(one.first_place, kind="stable")) for one in found))


class SpanBatch:
    """The spans of some sentences that are weighed: the possible ones, then any others that are given."""

    def __init__(
        self,
        source: SourceText,
        sentences: np.ndarray,
        given: Sequence[Occurrences],
        entities: bool,
        dropout: float = 0,
    ) -> None:
        """`dropout` is the share of rare words that a document takes for new, so that such are learnt."""
        self._dropout = dropout
        self._text, self._sentences, self.words, self.home = source.text, sentences, source.words, source.home
        self.passage = passage = Passage(
            source.text, source.words, source.home.words, sentences, entities, source.has_tags
        )
        possible, extra = (
            possible_spans(passage, self.home.terms),
            Matches.joined(list(map(passage.holding, given))),
        )
        extra = extra.take(np.unique(_bounds(extra), return_index=True)[1])
        extra = extra.take(~np.isin(_bounds(extra), _bounds(possible)))
        terms = self.home.terms.ids_of_keys(passage.keys(extra.start, extra.end))
        self.spans = Matches.joined([possible, Matches(terms, extra.start, extra.end)])
        self.is_possible = np.arange(len(self.spans)) < len(possible)
        self.keys = passage.keys(self.spans.start, self.spans.end)
        self._order = np.argsort(_bounds(self.spans))
        self._ordered = _bounds(self.spans)[self._order]

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def features(self) -> SpanFeatures:
        passage = self.passage
        familiar = np.where(self.home.familiar(passage.word), passage.word, -1)
        if self._dropout:
            rare = (passage.shape > WordShape.NUMBER) & (passage.commonness < 1) & ~passage.function
            familiar[rare & (mix(passage.word, passage.document) < self._dropout * 2.0**64)] = -1
        (short, long), form = self.definitions, np.zeros(len(self), np.uint8)
        long_rows = self.rows(long)
        form[self.namesakes[short]], form[self.namesakes[long_rows[long_rows >= 0]]] = 1, 2
        counts = self.home.words.counts(familiar)
        return describe(self.passage, self.spans, self.namesakes, form[self.namesakes], familiar, counts)

    @cached_property
    def namesakes(self) -> np.ndarray:
        """A number that a span shares with those of the same words in its document."""
        return numbered(mix(self.keys, self.passage.document[self.spans.start]))[1]

    @cached_property
    def is_entity(self) -> np.ndarray:
        """Whether each is just one of the analyzer's names."""
        within = np.append(self.passage.within_name, False)
        return (self.passage.kind_of(self.spans) > 0) & ~within[self.spans.start] & ~within[self.spans.end]

    @cached_property
    def is_nested(self) -> np.ndarray:
        """Whether each is a name within a longer one, like "Greece" in "Communist Party of Greece"."""
        passage, start, end = self.passage, self.spans.start, self.spans.end
        goes_on = np.append(passage.within_name & (passage.joint == Joint.SPACE), False)
        capital = passage.shape >= WordShape.INITIAL
        preceded = goes_on[start] & (capital | passage.within_name)[start - 1]
        return (
            capital[start]
            & (preceded | goes_on[end])
            & ~np.isin(passage.kind[start], (Entity.DATE, Entity.QUANTITY))
        )

    @cached_property
    def may_be_unindexed(self) -> np.ndarray:
        """Spans that are no terms, but might be if the index held parts of tokens and every rare name."""
        start, end, starts_token = (
            self.spans.start,
            self.spans.end,
            np.append(self.passage.starts_token, True),
        )
        part = (end - start == 1) & ~(starts_token[start] & starts_token[end])
        return (self.spans.phrase < 0) & (self.is_entity | part)

    def rows(self, spans: Matches) -> np.ndarray:
        """Where ranges of the passage's words are among the spans, or -1."""
        return np.append(self._order, -1)[positions_in(self._ordered, _bounds(spans))]

    def phrases(self, found: Occurrences) -> np.ndarray:
        """For each span, the `phrase` of the first occurrence that is just that span, or -1."""
        held, phrase = self.passage.holding(found), np.full(len(self) + 1, -1, np.int32)
        phrase[self.rows(held)[::-1]] = held.phrase[::-1]
        return phrase[:-1]

    @cached_property
    def definitions(self) -> tuple[np.ndarray, Matches]:
        """The spans that are defined as short forms, and the words of their long forms."""
        defined, sentence = locate_abbreviations(self._text, self._sentences), self.passage.sentence
        if not len(rows := np.arange(len(defined.sentence))):
            return rows, Matches(rows, rows, rows)
        characters = pair_keys(sentence, self.words.start[self.passage.place])

        def words_of(forms: list[str], start: np.ndarray) -> Matches:
            bounds = start, start + list(map(len, forms))
            return Matches(
                rows, *(np.searchsorted(characters, pair_keys(defined.sentence, at)) for at in bounds)
            )

        short = self.rows(words_of(defined.short.to_pylist(), defined.short_start))
        long = words_of(defined.long.to_pylist(), defined.long_start)
        return short[short >= 0], long.take(short >= 0)


def sentence_batches(tokens: Tokens) -> Iterator[np.ndarray]:
    """Whole documents, as a name's mentions in one speak for each other. Only very long ones are cut."""
    starts, documents = tokens.sentence_starts, tokens.document_starts
    origin = np.repeat(starts[documents[:-1]], np.diff(documents))
    piece = (starts[:-1] - origin) // _TOKENS_AT_ONCE
    batch = origin // _TOKENS_AT_ONCE + piece
    bounds = np.flatnonzero(np.diff(batch, prepend=-1, append=-1))
    return (np.arange(first, end) for first, end in pairwise(bounds.tolist()))


def _bounds(spans: Matches) -> np.ndarray:
    return pair_keys(spans.start, spans.end)
