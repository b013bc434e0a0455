"""Some of a corpus's documents as a text of their own, in plain arrays, for work on whole arrays."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from termloom_services.annotation import Entities, Parses, Tags, Text, Tokens
from termloom_services.arrays.groups import grouped
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.records import take_rows
from termloom_services.arrays.row_ranges import RowRanges
from termloom_services.arrays.strings import encode, take_chunked
from termloom_services.corpus.segments import LATE_TERMS, SEGMENT_TERMS
from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.corpus.views import first_tokens
from termloom_services.corpus.vocabulary import Vocabulary
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT
from termloom_services.pieces import Pieces


class CorpusExcerpt:
    """Words keep their ids. Positions, forms, lemmas and `terms` are numbered anew."""

    def __init__(self, pieces: Pieces, documents: RowRanges) -> None:
        self._pieces, self._text = pieces, pieces.view(TEXT.view)
        self.documents = documents
        self.sentences = documents.items(self._text.tokens.document_starts)
        self.tokens = self.sentences.items(self._text.tokens.sentence_starts)
        self.is_whole = len(documents) == len(self._text.documents)
        self._is_stored = self.is_whole and len(pieces) == 1

    @property
    def forms(self) -> np.ndarray:
        """The corpus's number of each."""
        return np.arange(len(self._text.tokens.forms)) if self._is_stored else self._forms[0]

    @cached_property
    def text(self) -> Text:
        if self._is_stored:
            return self._text
        text, tokens, sentences = self._text, self._text.tokens, self.sentences
        used, lemma = _renumbered(self.tokens.of(text.tags.lemma), len(text.tags.lemmas))
        lemmas, distinct = encode(take_chunked(text.tags.lemmas, used))
        return Text(
            text.language,
            take_chunked(text.documents, self.documents.rows()),
            Tokens(
                forms=tokens.forms.take(self.forms),
                form=self._forms[1],
                sentences=take_chunked(tokens.sentences, sentences.rows()),
                sentence_starts=sentences.offsets(tokens.sentence_starts),
                document_starts=self.documents.offsets(tokens.document_starts),
                opens_block=sentences.of(tokens.opens_block),
                **_columns(self.tokens, tokens, "start", "end"),
            ),
            Tags(sentences.of(text.tags.covered), lemmas, distinct[lemma], self.tokens.of(text.tags.pos)),
            Entities(
                sentences.of(text.entities.covered), **_columns(self.tokens, text.entities, "kind", "begins")
            ),
            Parses(sentences.of(text.parses.covered), **_columns(self.tokens, text.parses, "head", "dep")),
            sentences.of(text.repeated),
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Its counts are the corpus's."""
        own = take_rows(self._pieces.view(WORDS.view).vocabulary, self.forms)
        word, pooled = np.searchsorted(self.forms, [own.word, own.pooled]).astype(np.int32)
        return replace(own, word=word, pooled=pooled)

    @cached_property
    def words(self) -> Words:
        words: Words = self._pieces.view(WORDS.view)
        if self._is_stored:
            return words
        places = RowRanges(words.places_of(self.tokens.start), words.places_of(self.tokens.end))
        columns = _columns(places, words, "stream", "gap", "start", "length", "token")
        columns["token"] -= np.repeat(self.tokens.shifts.astype(np.int32), places.end - places.start)
        return replace(
            words,
            **columns,
            continues=self.tokens.of(words.continues),
            places=grouped(columns["stream"]),
            offsets=offsets_of(np.bincount(columns["stream"], minlength=len(words.halves))),
            vocabulary=self.vocabulary,
        )

    @cached_property
    def all_terms(self) -> TermIndex:
        """Under the corpus's ids, so a term may have no occurrence. `matches` stays the corpus's."""
        terms: TermIndex = self._pieces.view(TERMS.view)
        if self._is_stored:
            return replace(terms, **{name: np.asarray(getattr(terms, name)) for name in _OCCURRENCE_COLUMNS})
        firsts = first_tokens(self._pieces)
        numbers = np.unique(np.searchsorted(firsts[1:-1], self.tokens.start, side="right")).tolist()
        sources: list[tuple[Any, int]] = [(one, 0) for one in self._pieces.all(LATE_TERMS)]
        sources += zip(self._pieces.all(SEGMENT_TERMS, numbers), firsts[numbers].tolist(), strict=True)
        found = []
        for source, first in sources:
            spans = source.usable
            owner = np.repeat(terms.ids_of_keys(spans.keys).astype(np.int32), np.diff(spans.offsets))
            found.append(self._inside(owner, spans.start + first, spans.end + first, spans.value))
        return _with_occurrences(terms, found)

    @cached_property
    def ids(self) -> np.ndarray:
        """The corpus's id of each of `terms`."""
        return np.flatnonzero(self.all_terms.count).astype(np.int32)

    @cached_property
    def terms(self) -> TermIndex:
        """Those that occur here, in the corpus's order."""
        terms = self.all_terms
        if len(self.ids) == len(terms):
            return terms
        rows = take_rows(terms.rows(), self.ids)
        by_key = np.argsort(rows.key).astype(np.int32)
        return replace(
            terms, **vars(rows), keys=rows.key[by_key], by_key=by_key, offsets=offsets_of(rows.count)
        )

    def seen_here(self, terms: TermIndex) -> TermIndex:
        """`all_terms` for any index of the corpus."""
        if terms is self._pieces.view(TERMS.view):
            return self.all_terms
        if self.is_whole:
            return terms
        return _with_occurrences(terms, [self._inside(terms.owner(), terms.start, terms.end, terms.whole)])

    @cached_property
    def _forms(self) -> tuple[np.ndarray, np.ndarray]:
        """With those that stand for their words in the vocabulary."""
        vocabulary = self._pieces.view(WORDS.view).vocabulary
        form = self.tokens.of(self._text.tokens.form)
        return _renumbered(form, len(vocabulary.word), (vocabulary.word, vocabulary.pooled))

    def _inside(
        self, owner: np.ndarray, start: np.ndarray, end: np.ndarray, whole: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        own = self.tokens.positions(start).astype(np.int32)
        kept = (own >= 0) & (owner >= 0)
        return owner[kept], own[kept], (own + end - start)[kept], whole[kept]


_OCCURRENCE_COLUMNS = ("start", "end", "whole")


def _with_occurrences(terms: TermIndex, found: Sequence[tuple[np.ndarray, ...]]) -> TermIndex:
    none = (*np.zeros((3, 0), np.int32), np.zeros(0, bool))
    owner, start, end, whole = map(np.concatenate, zip(none, *found, strict=True))
    count, wholes = (np.bincount(one, minlength=len(terms)).astype(np.int32) for one in (owner, owner[whole]))
    order = grouped(owner)
    start, end, whole = start[order], end[order], whole[order]
    return replace(
        terms, count=count, wholes=wholes, offsets=offsets_of(count), start=start, end=end, whole=whole
    )


def _renumbered(
    index: np.ndarray, size: int, implied: Sequence[np.ndarray] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """The values that are used, and the index into those."""
    used = np.zeros(size, bool)
    used[index] = True
    for others in implied:
        used[others[used]] = True
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[index]


def _columns(rows: RowRanges, record: Any, *names: str) -> dict[str, Any]:
    return {name: rows.of(getattr(record, name)) for name in names}
