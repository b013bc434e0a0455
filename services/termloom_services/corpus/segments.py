"""The stored pieces that a corpus's text, words and terms consist of."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Text
from termloom_services.arrays.postings import Postings
from termloom_services.arrays.tallies import Tally
from termloom_services.corpus.terms.index import TermTable
from termloom_services.corpus.terms.occurrences import TermOccurrences
from termloom_services.corpus.vocabulary import Vocabulary
from termloom_services.corpus.words import WordStream, WordTable
from termloom_services.pieces import Life, Piece


@dataclass(frozen=True)
class SegmentWords(Postings, WordStream):
    """The keys are the corpus's ids of words."""

    places: np.ndarray


@dataclass(frozen=True)
class SegmentTerms(TermOccurrences):
    """With what else is known only once all segments have been counted."""

    form: np.ndarray  # int32 a token: its place in `CorpusForms.forms`.


@dataclass(frozen=True)
class LateTerms(TermOccurrences):
    """Occurrences in segments that were indexed before the term was. Positions count in the corpus."""

    keys: np.ndarray  # For each match,
    first_place: np.ndarray
    end_place: np.ndarray


@dataclass(frozen=True)
class CorpusForms:
    """A form keeps its number. One that only deleted documents had is empty."""

    forms: pa.Array
    vocabulary: Vocabulary
    word_offsets: np.ndarray  # See Words.offsets.


@dataclass(frozen=True)
class Census:
    """What can be counted before the words are decided."""

    readings: Tally  # See `count_readings`.
    capitals: Tally  # See `count_capitals`.
    abbreviations: Tally  # Labelled `short` and `long`.


CENSUS_TOTALS = Piece("census totals", Census, life=Life.INCREMENTS)
SEGMENT_TEXT = Piece("text", Text, per_segment=True)
SEGMENT_WORDS = Piece("words", SegmentWords, per_segment=True)
SEGMENT_TERMS = Piece("occurrences", SegmentTerms, per_segment=True)
WORD_TABLE = Piece("word table", WordTable)
FORMS = Piece("forms", CorpusForms)
TERM_TABLE = Piece("term table", TermTable)
LATE_TERMS = Piece("late occurrences", LateTerms)
