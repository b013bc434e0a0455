"""Where possible terms occur, by their keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termloom_services.annotation import Text, Tokens
from termloom_services.arrays.groups import numbered
from termloom_services.arrays.keys import column_keys, sequence_keys
from termloom_services.arrays.lazy import between
from termloom_services.arrays.postings import Directory, MergedOrder, Postings
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.tallies import Tally, totals
from termloom_services.corpus.matching import Matches, in_tokens
from termloom_services.corpus.terms.index import TermIndex, TermTable
from termloom_services.corpus.terms.proposals import LONGEST
from termloom_services.corpus.terms.spellings import distinct_spellings
from termloom_services.corpus.words import WordStream

_CHECKSUM_BITS = 14  # The sums over all segments must fit into 31.


@dataclass(frozen=True)
class TokenMarks:
    """What proposing terms has shown of each token."""

    whole: np.ndarray  # uint16: a bit for each length of the whole names and phrases that start there.
    stray: np.ndarray  # bool: by itself it is no term, as "will" is none in "it will rain".
    untagged: np.ndarray


class OccurrenceCounts(NamedTuple):
    """The columns of `TermOccurrences.tally`. All but the first are of usable occurrences."""

    matches: np.ndarray
    usable: np.ndarray
    whole: np.ndarray
    recognised: np.ndarray  # In a sentence that the recogniser of names has seen.
    guessed: np.ndarray  # Several tokens, with an untagged one at an end.
    spelling: np.ndarray  # A checksum, by which an increment sees that they are written otherwise.


@dataclass(frozen=True)
class SpanPostings(Postings):
    """Ranges of tokens, each with a value."""

    start: np.ndarray
    end: np.ndarray
    value: np.ndarray

    @staticmethod
    def of(keys: np.ndarray, spans: Matches, values: np.ndarray) -> "SpanPostings":
        """The spans are ordered by `phrase`, a position in the sorted keys."""
        return SpanPostings(*Postings.bounds(keys[spans.phrase]), spans.start, spans.end, values)


@dataclass(frozen=True)
class TermOccurrences:
    """A key that is here has all its occurrences in the text here."""

    tally: Tally
    usable: SpanPostings  # Each says whether it is whole.
    spellings: SpanPostings  # See `distinct_spellings`.


def record_occurrences(
    text: Text, words: WordStream, marks: TokenMarks, keys: np.ndarray, places: Matches
) -> TermOccurrences:
    """`keys` and `places` are as a `Scanner` has and finds them."""
    tokens, some = text.tokens, in_tokens(words, places).whole_tokens(words)
    sentence = tokens.sentence_of(some.start)
    kept = ~text.repeated[sentence] & (some.end <= tokens.sentence_starts[sentence + 1])
    kept &= ~((some.end - some.start == 1) & marks.stray[some.start])
    found = Matches.joined([Matches(some.phrase, some.start, some.end).take(kept)])
    lengths = np.minimum(found.end - found.start, LONGEST + 1).astype(np.uint16)
    whole = (marks.whole[found.start] >> lengths & 1).astype(bool)
    guessed = (lengths > 1) & (marks.untagged[found.start] | marks.untagged[found.end - 1])

    present, offsets = Postings.bounds(places.phrase)
    row = np.searchsorted(present, found.phrase)
    weights = None, whole, text.entities.covered[sentence[kept]], guessed
    counts = [np.diff(offsets), *(np.bincount(row, one, len(present)) for one in weights)]
    spelt, votes = distinct_spellings(tokens, found)
    counts.append(
        np.bincount(np.searchsorted(present, spelt.phrase), _checksums(tokens, spelt), len(present))
    )
    return TermOccurrences(
        Tally(keys[present], np.column_stack(counts).astype(np.int32)),
        SpanPostings.of(keys, found, whole),
        SpanPostings.of(keys, spelt, votes),
    )


def _checksums(tokens: Tokens, spans: Matches) -> np.ndarray:
    forms, form = numbered(between(tokens.form, spans.start, spans.end))
    offsets = offsets_of(spans.end - spans.start)
    keys = sequence_keys(column_keys(tokens.forms.take(forms))[form], offsets[:-1], offsets[1:])
    return keys >> np.uint64(64 - _CHECKSUM_BITS)


class CorpusOccurrences:
    """Those of several texts, each with the number of its first token in the corpus."""

    def __init__(self, texts: Sequence[TermOccurrences], first_tokens: np.ndarray) -> None:
        self._texts, self._first_tokens = texts, first_tokens

    def counts(self, keys: np.ndarray) -> OccurrenceCounts:
        """For sorted keys."""
        return OccurrenceCounts(*totals([one.tally for one in self._texts], keys).T)

    def spellings(self, keys: np.ndarray) -> tuple[Matches, np.ndarray]:
        directory = Directory([one.spellings for one in self._texts])
        runs = directory.runs(keys)
        start, end = (runs.of(directory.column(name, self._first_tokens)) for name in ("start", "end"))
        return Matches(runs.owners(), start, end), runs.of(directory.column("value"))

    def columns(self, keys: np.ndarray, offsets: np.ndarray) -> list[np.ndarray]:
        """`TermIndex.start`, `end` and `whole`, for terms with these keys and offsets."""
        order = MergedOrder(Directory([one.usable for one in self._texts]), offsets, keys)
        return [*(order.column(name, self._first_tokens) for name in ("start", "end")), order.column("value")]

    def index(self, table: TermTable, *, in_memory: bool) -> TermIndex:
        columns = self.columns(table.key, table.offsets)
        start, end, whole = map(np.asarray, columns) if in_memory else columns
        return TermIndex(**vars(table), start=start, end=end, whole=whole)
