"""The term index: a corpus's names and noun phrases, with their spellings and occurrences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.ranges import spread_evenly
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.words import Words
from termloom_services.parts import Part
from termloom_shared.plain import Json


@dataclass(frozen=True)
class TermRows:
    """A row a term."""

    key: np.ndarray  # uint64: see Words.keys.
    term: pa.Array  # The commonest spelling.
    forms: pa.Array  # A list of the other spellings.
    folded: pa.Array  # For searching.
    count: np.ndarray  # int32: its occurrences here, for ranking.
    matches: np.ndarray  # int32: how often the matcher finds `term`, which is the count that users see.
    wholes: np.ndarray  # int32: the occurrences that are a full name or noun phrase.
    kind: np.ndarray  # uint8: the Entity that it usually is.
    completeness: np.ndarray  # float32, 0 to 1: how surely it is a term, not a fragment or a chance run.
    evidence: np.ndarray  # float32 for each proposals.Evidence: the share of occurrences that have it.
    head: np.ndarray  # See `Scanner`.
    length: np.ndarray  # uint8: its words.
    readings: pa.Array  # A list of the other keys that `matches` counts.

    def __len__(self) -> int:
        return len(self.count)


@dataclass(frozen=True)
class TermTable(TermRows):
    """A term's id is its rank by `count`."""

    keys: np.ndarray  # uint64, sorted.
    by_key: np.ndarray  # int32 a key: its term.
    offsets: np.ndarray  # int64: each term's first occurrence, then the number of occurrences.

    def rows(self) -> TermRows:
        return TermRows(**{name: getattr(self, name) for name in TermRows.__annotations__})

    def ids_of_keys(self, keys: np.ndarray) -> np.ndarray:
        ids = positions_in(self.keys, keys)
        ids[ids >= 0] = self.by_key[ids[ids >= 0]]
        return ids


@dataclass(frozen=True)
class TermIndex(TermTable):
    """The terms with their occurrences, which may nest.

    Those are the ones that statistics can use: whole tokens, in sentences that repeat no other.
    """

    start: np.ndarray  # int32 an occurrence: its first token.
    end: np.ndarray
    whole: np.ndarray  # bool an occurrence: it is a full name or noun phrase.

    def ids(self, words: Words, phrases: Sequence[str]) -> np.ndarray:
        """The terms that the phrases are variants of; -1 for none."""
        readings = words.read(phrases)
        return readings.likeliest(self.ids_of_keys(readings.keys()))

    def entry(self, term: int) -> Json:
        return {
            "term": self.term[term].as_py(),
            "forms": self.forms[term].as_py(),
            "count": int(self.matches[term]),
        }

    def owner(self) -> np.ndarray:
        """Each occurrence's term."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.count)

    def occurrences(self, ids: np.ndarray, most: int | None = None) -> Matches:
        """Each match's `phrase` is a position in `ids`. With `most`, a term's are sampled evenly."""
        owner, occurrence = spread_evenly(self.offsets[ids], self.count[ids], most or 2**31 - 1)
        return Matches(owner, self.start[occurrence], self.end[occurrence])

    def units(self, min_count: int = 1) -> Matches:
        """The text cut into terms that do not overlap. Each match's `phrase` is a term."""
        everything = Matches(self.owner(), self.start, self.end)
        sound = (self.completeness >= 0.5)[everything.phrase] | (self.end - self.start == 1)
        return everything.take(sound & (self.count >= min_count)[everything.phrase]).longest()


TERMS = Part("terms", TermIndex, view="termloom_services.corpus.views:terms_of")
