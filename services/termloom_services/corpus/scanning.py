"""Finds what the matcher would, for millions of phrases known by their keys, in one pass over a text."""

from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import pair_keys, positions_in
from termloom_services.arrays.keys import mix, mixed, sequence_keys
from termloom_services.arrays.tallies import sorted_groups
from termloom_services.corpus.matching import Matches, may_bound, may_go_on
from termloom_services.corpus.words import WordStream

MOST_WORDS = 255

_SLOTS_A_KEY = 3  # Bits: a table has at least 8 slots a key.
_LEAST_BITS = 18


def heads_of(words: WordStream, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """A hash of the first two words of each range of places."""
    return (sequence_keys(words.stream, start, np.minimum(end, start + 2)) >> np.uint64(32)).astype(np.uint32)


@dataclass(frozen=True)
class Scanner:
    """The tables are indexed by a hash's first bits, and rule most spans out."""

    keys: np.ndarray  # Sorted.
    may_be_key: np.ndarray
    longest: np.ndarray  # uint8 a head: the words of the longest phrase that starts so.

    @staticmethod
    def of(keys: np.ndarray, heads: np.ndarray, lengths: np.ndarray) -> "Scanner":
        bits = max(len(keys).bit_length() + _SLOTS_A_KEY, _LEAST_BITS)
        may_be_key, longest = np.zeros(2**bits, bool), np.zeros(2**bits, np.uint8)
        may_be_key[keys >> np.uint64(64 - bits)] = True
        np.maximum.at(longest, heads[lengths > 1] >> np.uint32(32 - bits), lengths[lengths > 1])
        return Scanner(np.sort(keys), may_be_key, longest)

    def find(self, words: WordStream) -> Matches:
        """Spans of places, ordered by `phrase`, which is a position in `keys`, and then by position."""
        shift, stream = np.uint64(65 - len(self.longest).bit_length()), words.stream
        key, found = mix(stream)[: len(stream)], []

        def note(key: np.ndarray, start: np.ndarray, length: int) -> None:
            likely = np.flatnonzero(self.may_be_key[(key >> shift).view(np.int64)])
            key, start = key[likely], start[likely]
            fits = may_bound(words, start) & may_bound(words, start + length)
            found.append((key[fits], start[fits], start[fits] + length))

        note(key, np.arange(len(stream), dtype=np.int32), 1)
        reach = self.longest[(mixed(key[:-1], stream[1:]) >> shift).view(np.int64)]
        start = np.flatnonzero(reach).astype(np.int32)
        key, reach, length = key[start], reach[start], 1
        while len(start):
            place = np.minimum(start + length, len(stream) - 1)
            goes_on = (reach > length) & (place == start + length) & may_go_on(words, place, length)
            key, start, reach = mixed(key[goes_on], stream[place[goes_on]]), start[goes_on], reach[goes_on]
            length += 1
            note(key, start, length)

        key, start, end = map(np.concatenate, zip(*found, strict=True))
        distinct, number, _ = sorted_groups(key)
        matches = Matches(positions_in(self.keys, distinct).astype(np.int32)[number], start, end)
        matches = matches.take(matches.phrase >= 0)
        return matches.take(np.argsort(pair_keys(matches.phrase, matches.start)))
