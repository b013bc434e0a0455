"""The matcher. The concordance, mentions, tagging, counts and relations' arguments all come from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.lazy import between
from termloom_services.arrays.ranges import offsets_of, spread_evenly
from termloom_services.corpus.splitting import Gap
from termloom_services.corpus.words import Readings, Words, WordStream

_TRIALS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Matches:
    """Token spans, each with the number of the phrase that it is."""

    phrase: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def __len__(self) -> int:
        return len(self.phrase)

    def take(self, which: np.ndarray | slice) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    def longest(self) -> Self:
        """The leftmost-longest matches, which do not overlap, in the text's order."""
        if not len(self):
            return self
        ordered = self.take(np.argsort((self.start.astype(np.int64) << 32) - self.end, kind="stable"))
        following = np.append(np.searchsorted(ordered.start, ordered.end), len(ordered))
        chosen = np.ones(len(following), bool)
        chosen[1:-1] = ordered.start[1:] >= np.maximum.accumulate(ordered.end)[:-1]
        reached = np.flatnonzero(chosen)  # Nothing earlier overlaps these; each leads on to the next.
        while len(reached := following[reached]):
            reached = reached[~chosen[reached]]
            chosen[reached] = True
        return ordered.take(chosen[:-1])

    @staticmethod
    def joined(parts: Sequence["Matches"]) -> "Matches":
        columns = zip(*((part.phrase, part.start, part.end) for part in (NO_MATCHES, *parts)), strict=True)
        return Matches(*(np.concatenate(column, dtype=np.int32) for column in columns))


NO_MATCHES = Matches(*np.zeros((3, 0), np.int32))


@dataclass(frozen=True)
class Occurrences(Matches):
    """Where phrases occur. The tokens are those that cover an occurrence, which may be a part of them."""

    first_place: np.ndarray  # In the stream of words.
    end_place: np.ndarray

    def longest(self) -> Self:
        return self.take(Matches(np.arange(len(self)), self.first_place, self.end_place).longest().phrase)

    def span_keys(self) -> np.ndarray:
        """A number that each shares with those of just the same words."""
        return pair_keys(self.first_place, self.end_place)

    def characters(self, words: WordStream) -> tuple[np.ndarray, np.ndarray]:
        """Where each starts and ends in its document."""
        last = self.end_place - 1
        return words.start[self.first_place], words.start[last] + words.length[last]

    def whole_tokens(self, words: WordStream) -> Self:
        """Those that the analyzer's tags describe: not the "US" in the token "US-Armee"."""
        opens = (self.first_place == 0) | (words.token[self.first_place - 1] < self.start)
        following = words.token.take(self.end_place, mode="clip")
        return self.take(opens & ((self.end_place == len(words.token)) | (following >= self.end)))


def find(words: Words, phrases: Sequence[str]) -> Occurrences:
    """Every occurrence of the phrases, ordered by phrase and then position."""
    return in_tokens(words, find_places(words, phrases))


def find_places(words: Words, phrases: Sequence[str]) -> Matches:
    """As `find`, but spans of places, which is quicker."""
    readings = words.read(phrases)
    found = Matches.joined(list(find_readings(words, readings)))
    if len(readings.phrase) > len(phrases):
        found = found.take(np.lexsort((found.start, found.phrase)))
    return found


def count_matches(words: Words, phrases: Sequence[str]) -> np.ndarray:
    """How often each phrase occurs, as a search for it alone would say."""
    return count_readings(words, words.read(phrases, as_list=False), len(phrases))


def count_readings(words: Words, readings: Readings, phrases: int) -> np.ndarray:
    """For each of so many phrases, the matches of all its readings."""
    counts = np.zeros(phrases, np.int64)
    for found in find_readings(words, readings):
        counts += np.bincount(found.phrase, minlength=phrases)
    return counts


def find_readings(words: Words, readings: Readings, most: int | None = None) -> Iterator[Matches]:
    """Spans of places, a batch at a time.

    Each reading is tried wherever its rarest word stands, or at the `most` of those places, evenly spaced.
    """
    wanted, offsets, lengths = readings.words, readings.offsets, np.diff(readings.offsets)
    usable = np.flatnonzero(lengths).astype(np.int32)
    if not len(usable):
        return
    rarest = np.minimum.reduceat(words.counts(wanted) << 32 | np.arange(len(wanted)), offsets[usable])
    counts, anchors = rarest >> 32, rarest.astype(np.int32)
    trials = counts.clip(max=most) if most else counts
    cuts = np.flatnonzero(np.diff(offsets_of(trials)[:-1] // _TRIALS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(usable)), cuts):
        reading, anchor, tried = usable[batch], anchors[batch], trials[batch]
        first = words.offsets[wanted[anchor]]
        owner = np.repeat(np.arange(len(batch), dtype=np.int32), tried)
        if most and (tried < counts[batch]).any():
            place = words.places[spread_evenly(first, counts[batch], most)[1]]
        else:
            place = between(words.places, first, first + tried)
        if (lengths[reading] > 1).any():  # One look at a neighbouring word rules out most places cheaply.
            step = np.where(anchor > offsets[reading], -1, lengths[reading] > 1).astype(np.int32)
            beside = words.stream.take(place + np.repeat(step, tried), mode="clip")
            likely = np.flatnonzero(beside == np.repeat(wanted[anchor + step], tried))
            owner, place = owner[likely], place[likely]
        start, reading = place - (anchor - offsets[reading]).astype(np.int32)[owner], reading[owner]
        found = _verified(words, readings, Matches(reading, start, start + lengths[reading]))
        yield replace(found, phrase=readings.phrase[found.phrase])


def in_tokens(words: WordStream, places: Matches) -> Occurrences:
    end = words.token[places.end - 1] + 1
    active = np.flatnonzero(words.continues.take(end, mode="wrap"))
    while len(active):  # The word goes on in further tokens, as "du" does in "de le".
        following = words.token.take(places.end[active], mode="clip")
        active = active[(following > end[active]) | (places.end[active] == len(words.token))]
        end[active] += 1
        active = active[words.continues.take(end[active], mode="wrap")]
    return Occurrences(places.phrase, words.token[places.start], end, places.start, places.end)


def may_bound(words: WordStream, place: np.ndarray) -> np.ndarray:
    """Whether a match may start, or end, before each place."""
    return words.gap.take(place, mode="wrap") != Gap.BOUND


def may_go_on(words: WordStream, place: np.ndarray, step: int) -> np.ndarray:
    """Whether a match that has so many words may take in each place."""
    gap = words.gap[place]
    if step > 1:
        return gap != Gap.BREAK
    # No match opens with the stop of another sentence, as ".NET" would.
    return (gap != Gap.BREAK) & ((gap != Gap.DOUBTFUL_BREAK) | (words.length[place - 1] > 1))


def _verified(words: Words, readings: Readings, trials: Matches) -> Matches:
    fits = (trials.start >= 0) & (trials.end <= len(words.stream))
    fits &= may_bound(words, trials.start) & may_bound(words, trials.end)
    active, step = np.flatnonzero(fits & (trials.end - trials.start > 1)), 0
    while len(active):
        place, item = trials.start[active] + step, readings.offsets[trials.phrase[active]] + step
        same = words.stream[place] == readings.words[item]
        if step:
            same &= may_go_on(words, place, step)
            hyphenated = readings.hyphenated[item]
            same[hyphenated] &= words.gap[place[hyphenated]] == Gap.HYPHEN
        fits[active] = same
        active = active[same & (place + 1 < trials.end[active])]
        step += 1
    return trials.take(fits)
