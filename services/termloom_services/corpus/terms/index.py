"""The term index: a corpus's names and noun phrases, with their spellings and occurrences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.ranges import spread_evenly
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT, Part
from termloom_shared.plain import Json


@dataclass(frozen=True)
class TermIndex:
    """A term's id is its rank by `count`.

    The occurrences, which may nest, are those that statistics can use: whole tokens, in sentences that repeat
    no other.
    """

    term: pa.Array  # The commonest spelling.
    forms: pa.Array  # A list of the other spellings.
    folded: pa.Array  # For searching.
    count: np.ndarray  # int32: its occurrences here, for ranking.
    matches: np.ndarray  # int32: how often the matcher finds `term`, which is the count that users see.
    kind: np.ndarray  # uint8: the Entity that it usually is.
    completeness: np.ndarray  # float32, 0 to 1: how surely it is a term, not a fragment or a chance run.
    evidence: (
        np.ndarray
    )  # float32 a term and terms.proposals.Evidence: the share of occurrences that have it.
    keys: np.ndarray  # uint64, sorted: see Words.keys.
    by_key: np.ndarray  # int32 a key: its term.
    offsets: np.ndarray  # int64: each term's first occurrence, then the number of occurrences.
    start: np.ndarray  # int32 an occurrence: its first token.
    end: np.ndarray
    whole: np.ndarray  # bool an occurrence: it is a full name or noun phrase.

    def __len__(self) -> int:
        return len(self.count)

    def ids(self, words: Words, phrases: Sequence[str]) -> np.ndarray:
        """The terms that the phrases are variants of; -1 for none."""
        readings = words.read(phrases)
        return readings.likeliest(self.ids_of_keys(readings.keys()))

    def ids_of_keys(self, keys: np.ndarray) -> np.ndarray:
        ids = positions_in(self.keys, keys)
        ids[ids >= 0] = self.by_key[ids[ids >= 0]]
        return ids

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
        owner, occurrence = spread_evenly(self.offsets[ids], self.count[ids], most or len(self.start))
        return Matches(owner, self.start[occurrence], self.end[occurrence])

    def units(self, min_count: int = 1) -> Matches:
        """The text cut into terms that do not overlap. Each match's `phrase` is a term."""
        everything = Matches(self.owner(), self.start, self.end)
        sound = (self.completeness >= 0.5)[everything.phrase] | (self.end - self.start == 1)
        return everything.take(sound & (self.count >= min_count)[everything.phrase]).longest()


def terms_part(*, quantifiers: bool = False) -> Part[TermIndex]:
    """With `quantifiers`, "five kilograms of pure cocaine" is one term."""
    builder = "termloom_services.corpus.terms.indexing:index_terms"
    return Part("terms", TermIndex, builder, (TEXT, WORDS), {"quantifiers": quantifiers}, version=6)


TERMS = terms_part()
