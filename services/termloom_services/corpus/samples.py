"""Bounds the work on a corpus of any size: statistics read a sample, and searches one excerpt at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.postings import Directory, MergedOrder
from termloom_services.arrays.ranges import even_runs, offsets_of
from termloom_services.arrays.row_ranges import RowRanges
from termloom_services.corpus.excerpts import CorpusExcerpt
from termloom_services.corpus.filters import matching_documents
from termloom_services.corpus.matching import count_readings
from termloom_services.corpus.segments import SEGMENT_TEXT, SEGMENT_WORDS
from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.corpus.views import first_places, first_tokens
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT, Part
from termloom_services.pieces import Pieces
from termloom_shared.plain import Json


class SegmentedCorpus:
    """A process keeps it between jobs, so it holds on to no excerpt."""

    def __init__(self, pieces: Pieces) -> None:
        self._pieces, self.catalog = pieces, pieces.catalog
        self._most: int = pieces.catalog.history["sample_tokens"]
        self._sizes = np.diff(first_tokens(pieces))
        self.is_sampled = len(self._spread(self._sizes)) < len(pieces)

    @property
    def text(self) -> Text:
        return self._pieces.view(TEXT.view)

    @property
    def words(self) -> Words:
        return self._pieces.view(WORDS.view)

    @property
    def terms(self) -> TermIndex:
        return self._pieces.view(TERMS.view)

    def sample(self, where: Json | None = None) -> CorpusExcerpt:
        """The whole corpus if it is within the bound. Otherwise the filter's documents, or some of them."""
        wanted = self._wanted(where if self.is_sampled else None)
        return self._excerpt(wanted, self._spread(self._sizes_of(wanted)))

    def sample_segments(self) -> list[Text]:
        """The unfiltered `sample` in its stored pieces, which take no memory. Each numbers its own forms."""
        return self._pieces.all(SEGMENT_TEXT, self._spread(self._sizes).tolist())

    def note(self, where: Json | None = None, name: str = "sample") -> Json:
        """What an answer that rests on the `sample` adds, if that is not all."""
        if not self.is_sampled:
            return {}
        sizes = self._sizes_of(self._wanted(where))
        read, total = int(sizes[self._spread(sizes)].sum()), int(sizes.sum())
        return {name: {"tokens": read, "of": total}} if read < total else {}

    def excerpts(self, wanted: np.ndarray | None = None) -> Iterator[CorpusExcerpt]:
        """All documents, or those in a mask, in runs of about a sample's size."""
        wanted = self._wanted(None) if wanted is None else wanted
        for numbers in even_runs(self._sizes_of(wanted), self._most):
            yield self._excerpt(wanted, numbers)

    def excerpt(self, wanted: np.ndarray) -> CorpusExcerpt:
        """The documents in a mask, however many."""
        return self._excerpt(wanted, np.arange(len(self._pieces)))

    @cached_property
    def sample_words(self) -> Words:
        """A search finds only what is in the sample, at the corpus's positions. Nothing is copied."""
        return self._words_in(self._spread(self._sizes)) if self.is_sampled else self.words

    def count(self, phrases: Sequence[str], where: Json | None = None) -> np.ndarray:
        """Each phrase's matches in the whole corpus, or in all of the filter's documents."""
        if not where:
            return self._count(phrases)
        readings, counts = self.words.read(phrases), np.zeros(len(phrases), np.int64)
        for excerpt in self.excerpts(self._wanted(where)) if phrases else ():
            counts += count_readings(excerpt.words, readings, len(phrases))
        return counts

    def shards(self) -> list[str]:
        """The digests of their content."""
        return [shard["content"] for shard in self._shards()]

    def outside(self, shards: Collection[str]) -> np.ndarray:
        """A mask of the documents that are in none of these."""
        firsts = offsets_of(np.array([shard["size"] for shard in self._shards()]))
        shard = np.searchsorted(firsts[1:-1], self._document_tokens()[:-1], side="right")
        return np.array([one not in shards for one in self.shards()])[shard]

    def _count(self, phrases: Sequence[str]) -> np.ndarray:
        """The index spares the search for those that can only be read as one of its terms."""
        terms, readings = self.terms, self.words.read(phrases, as_list=False)
        ids = terms.ids_of_keys(readings.keys())
        known = (ids >= 0) & (np.bincount(readings.phrase)[readings.phrase] == 1)
        known &= ~np.isin(ids, terms.readings.value_parent_indices())
        counts = count_readings(self.words, readings.take(np.flatnonzero(~known)), len(phrases))
        counts[readings.phrase[known]] = terms.matches[ids[known]]
        return counts

    def _shards(self) -> list[Json]:
        return [shard for segment in self.catalog.segments for shard in segment["shards"]]

    def _words_in(self, numbers: np.ndarray) -> Words:
        segments, counts = (
            self._pieces.all(SEGMENT_WORDS, numbers),
            np.zeros(len(self.words.halves), np.int64),
        )
        for segment in segments:
            counts[segment.keys] += np.diff(segment.offsets)
        order = MergedOrder(Directory(segments), offsets_of(counts))
        places = order.column("places", first_places(self._pieces)[numbers])
        return replace(self.words, places=places, offsets=order.offsets)

    def _wanted(self, where: Json | None) -> np.ndarray:
        return matching_documents(self.text.documents, where or {})

    def _document_tokens(self) -> np.ndarray:
        return self.text.tokens.sentence_starts[np.asarray(self.text.tokens.document_starts)]

    @cached_property
    def _first_documents(self) -> np.ndarray:
        return offsets_of(np.array([len(one.documents) for one in self._pieces.all(SEGMENT_TEXT)]))

    def _sizes_of(self, wanted: np.ndarray) -> np.ndarray:
        """The tokens that each segment has in these documents."""
        if wanted.all():
            return self._sizes
        return np.diff(offsets_of(np.diff(self._document_tokens()) * wanted)[self._first_documents])

    def _spread(self, sizes: np.ndarray) -> np.ndarray:
        """Segments at even distances, with about as many tokens as the bound allows."""
        if sizes.sum() <= self._most:
            return np.arange(len(sizes))
        ends = np.cumsum(sizes)
        for count in range(np.count_nonzero(sizes) * self._most // ends[-1] + 1, 0, -1):
            numbers = np.unique(np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count))
            if sizes[numbers].sum() <= self._most:
                break
        return numbers

    def _excerpt(self, wanted: np.ndarray, numbers: np.ndarray) -> CorpusExcerpt:
        chosen = np.repeat(np.isin(np.arange(len(self._pieces)), numbers), np.diff(self._first_documents))
        return CorpusExcerpt(self._pieces, RowRanges.where(wanted & chosen, self._first_documents))


CORPUS = Part("corpus", SegmentedCorpus, view=f"{__name__}:SegmentedCorpus")
