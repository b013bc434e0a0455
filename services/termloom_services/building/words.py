"""The steps that give the corpus's words and forms their ids, and each segment its stream of words."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import grouped, positions_in
from termloom_services.arrays.keys import column_keys
from termloom_services.arrays.postings import Postings
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.tallies import Partition, Tally
from termloom_services.building.drafts import Made, Work
from termloom_services.building.planning import refuse_past_limit
from termloom_services.building.texts import SPELT_WORDS, WORD_TALLIES
from termloom_services.corpus.segments import (
    CENSUS_TOTALS,
    FORMS,
    SEGMENT_TEXT,
    SEGMENT_WORDS,
    WORD_TABLE,
    CorpusForms,
    SegmentWords,
)
from termloom_services.corpus.terms.occurrences import TokenMarks
from termloom_services.corpus.terms.proposing import propose_terms
from termloom_services.corpus.vocabulary import FormWords, group_forms
from termloom_services.corpus.word_indexing import decide_words, extended, read_words
from termloom_services.corpus.word_tallies import WordTallies
from termloom_services.pieces import Life, Piece


@dataclass(frozen=True)
class SegmentProposals:
    """See `propose_terms`."""

    tally: Tally
    marks: TokenMarks


@dataclass(frozen=True)
class FormNumbers:
    """Where each form is in `CorpusForms.forms`."""

    hashes: np.ndarray  # Sorted.
    numbers: np.ndarray

    def of(self, forms: pa.Array) -> np.ndarray:
        return self.numbers[positions_in(self.hashes, column_keys(forms))]


PROPOSALS = Piece("proposals", SegmentProposals, per_segment=True, life=Life.INCREMENTS)
FORM_NUMBERS = Piece("form numbers", FormNumbers, life=Life.INCREMENTS)
# Both are labelled with the `form` and the rest of its FormWords.
_FORM_TALLY = Piece("form tally", Tally, per_segment=True, life=Life.INCREMENTS)
_FORM_TOTALS = Piece("form totals", Tally, life=Life.INCREMENTS)
_WORD_TOTALS = Piece("word totals", WordTallies, life=Life.BUILD)

_FORM_LABELS = [name for name in FormWords.__annotations__ if name != "count"]


def sum_words(work: Work, partition: Partition) -> Made:
    tallies = work.added(WORD_TALLIES)
    sums = (
        Tally.sum([getattr(one, name) for one in tallies], partition) for name in WordTallies.__annotations__
    )
    return {_WORD_TOTALS: WordTallies(*sums)}


def decide(work: Work, _: Partition) -> Made:
    streams = (one.stream for one in [*work.kept(SEGMENT_WORDS), *work.added(SPELT_WORDS)])
    refuse_past_limit(sum(map(len, streams)), "words and signs")
    partitions, known = work.now.all(_WORD_TOTALS), work.before.maybe(WORD_TABLE)
    joined = (
        Tally.joined([getattr(one, name) for one in partitions]) for name in WordTallies.__annotations__
    )
    table = decide_words(work.now.catalog.language, WordTallies(*joined), known)
    return {WORD_TABLE: extended(known, table) if known else table}


def read_segment(work: Work, segment: Partition) -> Made:
    text, spelt = work.now.one(SEGMENT_TEXT, segment.number), work.now.one(SPELT_WORDS, segment.number)
    words, forms = read_words(text.tokens, spelt, work.now.one(WORD_TABLE))
    places = grouped(words.stream)
    keys, offsets = Postings.bounds(words.stream[places])
    labels = {"form": text.tokens.forms, **{name: getattr(forms, name) for name in _FORM_LABELS}}
    capitals = [one.capitals for one in work.now.all(CENSUS_TOTALS)]
    return {
        SEGMENT_WORDS: SegmentWords(**vars(words), keys=keys, offsets=offsets, places=places),
        _FORM_TALLY: Tally.of(column_keys(text.tokens.forms), [forms.count], **labels),
        PROPOSALS: SegmentProposals(*propose_terms(text, words, capitals)),
    }


def sum_forms(work: Work, partition: Partition) -> Made:
    return {_FORM_TOTALS: work.updated(_FORM_TOTALS, _FORM_TALLY, lambda tally: tally, partition)}


def number_forms(work: Work, _: Partition) -> Made:
    tally, earlier = Tally.joined(work.now.all(_FORM_TOTALS)), work.before.maybe(FORMS)
    numbers, size = np.full(len(tally), -1, np.int32), len(earlier.forms) if earlier else 0
    if known := work.before.maybe(FORM_NUMBERS):
        numbers = np.append(known.numbers, np.int32(-1))[positions_in(known.hashes, tally.keys)]
    new = np.flatnonzero(numbers < 0)
    numbers[new[np.argsort(-tally.counts[new, 0], kind="stable")]] = size + np.arange(len(new))
    row = np.full(size + len(new), -1)
    row[numbers] = np.arange(len(numbers))

    def by_number(values: np.ndarray) -> np.ndarray:
        return np.append(values, np.zeros(1, values.dtype))[row]

    described = FormWords(
        by_number(tally.counts[:, 0]), *(by_number(tally.numbers(name)) for name in _FORM_LABELS)
    )
    forms = tally.label("form").take(pa.array(row, mask=row < 0)).fill_null("")
    return {
        FORMS: CorpusForms(forms, group_forms(described), _word_offsets(work, earlier)),
        FORM_NUMBERS: FormNumbers(tally.keys, numbers),
    }


def _word_offsets(work: Work, earlier: CorpusForms | None) -> np.ndarray:
    counts = np.zeros(len(work.now.one(WORD_TABLE).halves), np.int64)
    if earlier:
        counts[: len(earlier.word_offsets) - 1] = np.diff(earlier.word_offsets)
    for sign, segments in ((1, work.added(SEGMENT_WORDS)), (-1, work.removed(SEGMENT_WORDS))):
        for segment in segments:
            counts[segment.keys] += sign * np.diff(segment.offsets)
    return offsets_of(counts)
