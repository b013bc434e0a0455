"""Finds phrases in a text, whatever their case or inflection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Pos, Text, Tokens
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.words import FUNCTION_POS, Words

_TRIALS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Matches:
    """Token spans, each with the number of the phrase that it is."""

    phrase: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def __len__(self) -> int:
        return len(self.phrase)

    def take(self, which: np.ndarray | slice) -> "Matches":
        return Matches(self.phrase[which], self.start[which], self.end[which])

    def longest(self) -> "Matches":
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


def find(text: Text, words: Words, phrases: Sequence[str], *, inside_tokens: bool = False) -> Matches:
    """Every occurrence of the phrases, ordered by phrase and then position.

    With `inside_tokens`, "US" is also found in the token "US-Armee", which is then the match.
    """
    matches = find_sequences(text.tokens, words, *words.read(phrases), inside_tokens=inside_tokens)
    # The abbreviations "WHO" and "NO" are not the function words "who" and "no".
    abbreviation = np.array([len(phrase) > 1 and phrase.isupper() for phrase in phrases], bool)
    doubtful = np.flatnonzero(abbreviation[matches.phrase] & (matches.end - matches.start == 1))
    doubtful = doubtful[np.isin(text.tags.pos[matches.start[doubtful]], (*FUNCTION_POS, Pos.ADV, Pos.INTJ))]
    forms, form = np.unique(text.tokens.form[matches.start[doubtful]], return_inverse=True)
    upper = np.array([spelling.isupper() for spelling in text.tokens.forms.take(forms).to_pylist()], bool)
    kept = np.ones(len(matches), bool)
    kept[doubtful] = upper[form]
    return matches.take(kept)


def find_sequences(
    tokens: Tokens, words: Words, wanted: np.ndarray, offsets: np.ndarray, *, inside_tokens: bool = False
) -> Matches:
    """Tries each sequence of words wherever its rarest word stands."""
    lengths = np.diff(offsets)
    phrases = np.flatnonzero(lengths).astype(np.int32)
    if not len(phrases):
        return NO_MATCHES
    counts = np.where(wanted < 0, 0, words.offsets[wanted + 1] - words.offsets[wanted])
    rarest = np.minimum.reduceat(counts << 32 | np.arange(len(wanted)), offsets[phrases])
    trials, anchors = rarest >> 32, rarest.astype(np.int32)
    cuts = np.flatnonzero(np.diff(offsets_of(trials)[:-1] // _TRIALS_AT_ONCE)) + 1
    parts = []
    for batch in np.split(np.arange(len(phrases)), cuts):
        phrase, anchor, tried = phrases[batch], anchors[batch], trials[batch]
        first = words.offsets[wanted[anchor]]
        owner, posting = spread(first, first + tried)
        place = words.places[posting]
        # One look at a neighbouring word rules out most places cheaply.
        step = np.where(anchor > offsets[phrase], -1, lengths[phrase] > 1).astype(np.int32)
        beside = words.stream.take(place + np.repeat(step, tried), mode="clip")
        likely = np.flatnonzero(beside == np.repeat(wanted[anchor + step], tried))
        start, phrase = place[likely] - (anchor - offsets[phrase])[owner[likely]], phrase[owner[likely]]
        found = _verified(words.stream, wanted, offsets, Matches(phrase, start, start + lengths[phrase]))
        parts.append(_as_tokens(tokens, words, found, inside_tokens))
    return Matches.joined(parts)


def _verified(stream: np.ndarray, wanted: np.ndarray, offsets: np.ndarray, trials: Matches) -> Matches:
    equal = (trials.start >= 0) & (trials.end <= len(stream))
    active, step = np.flatnonzero(equal & (trials.end - trials.start > 1)), 0
    while len(active):
        place = trials.start[active] + step
        equal[active] = same = stream[place] == wanted[offsets[trials.phrase[active]] + step]
        active = active[same & (place + 1 < trials.end[active])]
        step += 1
    return trials.take(equal)


def _as_tokens(tokens: Tokens, words: Words, found: Matches, inside_tokens: bool) -> Matches:
    first, last = words.token[found.start], words.token[found.end - 1]
    kept = np.ones(len(found), bool)
    if not inside_tokens:
        kept &= (found.start == 0) | (words.token[found.start - 1] != first)
        kept &= (found.end == len(words.token)) | (words.token.take(found.end, mode="clip") != last)
    long = np.flatnonzero(last > first)
    kept[long] &= last[long] < tokens.sentence_starts[tokens.sentence_of(first[long]) + 1]
    return Matches(found.phrase, first, last + 1).take(kept)
