"""The corpus as a stream of words, which is what phrases are compared by.

Case, inflection, hyphens and the analyzer's token boundaries leave no trace in the stream, so "5-HT",
"5 - ht" and "5HT" are the same two words. But an acronym is another word than the one that it is spelt like.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import best_of, first_equal, positions_in
from termloom_services.arrays.keys import mixed, sequence_keys, string_keys
from termloom_services.arrays.lazy import between
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.ranges import offsets_of, row_items, spread
from termloom_services.arrays.strings import fold_all, regex_mask
from termloom_services.corpus.splitting import Gap, SplitTexts, split_words
from termloom_services.corpus.vocabulary import Vocabulary
from termloom_services.languages.language import get_language
from termloom_services.parts import Part
from termloom_shared.spelling import LONGEST_ACRONYM, is_acronym

FUNCTION_POS = (Pos.ADP, Pos.AUX, Pos.CCONJ, Pos.DET, Pos.PART, Pos.PRON, Pos.SCONJ)

SHORTEST_COMPOUND = 4  # Letters: "U-S" is no spelling of "us".
_MOST_READINGS = 16
_FAR_COMMONER = 10
_NOTHING = -2
_HALVES, _SOLID, _ABSENT = 4, 5, 6  # Among the ways to read a word.


@dataclass(frozen=True)
class Readings:
    """The sequences of words that some phrases may be, by phrase and the likeliest first. Most have one."""

    phrase: np.ndarray
    offsets: np.ndarray  # Each reading's start in `words`, then the total.
    words: np.ndarray  # -1 for one that the corpus lacks.
    hyphenated: np.ndarray  # bool a word: the text must have a hyphen before it.

    def keys(self) -> np.ndarray:
        """A hash of each reading; 0 if the corpus lacks one of its words."""
        keys = sequence_keys(self.words, self.offsets[:-1], self.offsets[1:])
        keys[np.searchsorted(self.offsets, np.flatnonzero(self.words < 0), side="right") - 1] = 0
        return keys

    def likeliest(self, values: np.ndarray) -> np.ndarray:
        """For each phrase, the first of its readings' values that is not -1, if there is one."""
        return values[best_of(self.phrase, (values != -1).astype(np.int8))]

    def take(self, which: np.ndarray) -> "Readings":
        items, sizes = row_items(self.offsets, which), np.diff(self.offsets)[which]
        return Readings(self.phrase[which], offsets_of(sizes), self.words[items], self.hyphenated[items])


_NO_READINGS = Readings(np.zeros(0, int), np.zeros(1, int), np.zeros(0, int), np.zeros(0, bool))


@dataclass(frozen=True)
class WordTable:
    """Which word each spelling is. Spellings and acronyms have ids, and a word has its base form's."""

    language: str
    spellings: np.ndarray  # uint64, sorted: hashes of the folded spellings.
    own: np.ndarray  # int32 a spelling: its id.
    base: np.ndarray  # int32 a spelling: its word.
    acronym: np.ndarray  # int32 a spelling: the other word that it is in capitals, or -1.
    any_case: np.ndarray  # bool a spelling: running text never has it in small letters.
    lowercase: np.ndarray  # bool an id: running text has it with small letters, for the most part.
    halves: np.ndarray  # int32, two an id: what the text also writes it as, with a hyphen; or -1.
    endings: list[list[str]]  # The corpus's commonest [inflected, base] endings, for spellings that it lacks.

    def ids_in(self, corpus: "WordTable") -> np.ndarray:
        """For each word, the corpus's id of it. Those that the corpus lacks come after its own."""
        ids = np.arange(len(self.halves), dtype=np.int32) + len(corpus.halves)
        lent = positions_in(corpus.spellings, self.spellings)
        for own, theirs in ((self.base, corpus.base), (self.acronym, corpus.acronym)):
            known = (lent >= 0) & (own >= 0) & (theirs[lent] >= 0)
            ids[own[known]] = theirs[lent[known]]
        return ids


@dataclass(frozen=True)
class WordStream:
    """A text's words in order. A *place* is a position in `stream`."""

    stream: np.ndarray  # int32
    gap: np.ndarray  # uint8 a place: Gap.
    start: np.ndarray  # int32 a place: characters from the start of its document.
    length: np.ndarray  # uint16 a place.
    token: np.ndarray  # int32 a place: the token that it starts in.
    continues: np.ndarray  # bool a token: it starts inside a word, or where no match may begin.

    def places_of(self, tokens: np.ndarray) -> np.ndarray:
        """Where tokens start in the stream."""
        return np.searchsorted(self.token, tokens.astype(np.int32))


@dataclass(frozen=True)
class Words(WordStream, WordTable):
    """A text's words, and where each stands."""

    places: np.ndarray  # int32: places, grouped by word.
    offsets: np.ndarray  # int64: each word's start in `places`, then the total.
    vocabulary: Vocabulary

    def counts(self, words: np.ndarray) -> np.ndarray:
        return np.where(words < 0, 0, self.offsets[words + 1] - self.offsets[words])

    def keys(self, phrases: Sequence[str]) -> np.ndarray:
        """A number that a phrase shares with its variants; 0 if the corpus lacks one of its words."""
        readings = self.read(phrases)
        return readings.likeliest(readings.keys())

    def read(self, phrases: Sequence[str], *, as_list: bool = True) -> Readings:
        """Unless `as_list`, no phrase says anything about the case of the others."""
        if not phrases:
            return _NO_READINGS
        split = split_in(self.language, phrases)
        written = split.spellings.to_pylist()
        lowered, capitals = fold_words(self.language, split.spellings)
        folded = lowered.to_pylist()
        spelling = self._spellings(folded, capitals)
        word, acronym = (np.where(spelling < 0, -1, ids[spelling]) for ids in (self.base, self.acronym))
        either = (acronym >= 0) & ~capitals & self.any_case[spelling]
        if as_list and self._is_in_capitals(written, spelling):
            either |= (acronym >= 0) & (self.counts(word) > _FAR_COMMONER * self.counts(acronym))
        usual = np.where(capitals & (acronym >= 0), acronym, word)[split.spelling]
        sizes = np.diff(split.firsts)
        phrase = np.repeat(np.arange(len(phrases)), sizes)
        # Capitals say nothing in HEARING AIDS, and the other words tell what is meant.
        letters = np.bincount(
            phrase, np.fromiter(map(str.isalpha, written), bool)[split.spelling], len(sizes)
        )
        shouted = np.fromiter(map(str.isupper, phrases), bool, len(phrases)) & (letters > 1)
        # So they do in "ace inhibitor" and "l-dopa".
        in_context = shouted[phrase] | ((sizes > 1)[phrase] & ~capitals[split.spelling])
        either = either[split.spelling] | (in_context & (acronym >= 0)[split.spelling])
        other = np.where(either, (word + acronym)[split.spelling] - usual, -1)
        solid, stroke = self._solid_words(split, folded), self._strokes(split, usual)
        halves = np.where(usual[:, None] < 0, -1, self.halves[usual])
        return _combinations(
            split.firsts, usual, self._present(usual), self._present(other), stroke, halves, solid
        )

    def _present(self, words: np.ndarray) -> np.ndarray:
        return np.where(self.counts(words) > 0, words, -1)

    def _spellings(self, folded: list[str], capitals: np.ndarray) -> np.ndarray:
        """One that the corpus lacks is tried with other regular endings, unless it is an acronym."""
        found = positions_in(self.spellings, string_keys(folded))
        swaps = [*self.endings, *(pair[::-1] for pair in self.endings)]
        for old, new in swaps:
            missing = np.flatnonzero((found < 0) & ~capitals).tolist()
            fitting = [n for n in missing if folded[n].endswith(old) and len(folded[n]) - len(old) >= 4]
            guesses = string_keys(folded[number].removesuffix(old) + new for number in fitting)
            found[fitting] = positions_in(self.spellings, guesses)
        return found

    def _is_in_capitals(self, written: list[str], spelling: np.ndarray) -> bool:
        """A list with NAUSEA and VOMITING in it means no acronym by PAIN."""
        length = np.fromiter(map(len, written), int, len(written))
        absent = (spelling < 0) | (self.counts(self.base[spelling]) == 0)
        ordinary = (spelling >= 0) & self.lowercase[self.own[spelling]] & (length > LONGEST_ACRONYM)
        ordinary |= absent & (length > LONGEST_ACRONYM + 1)  # UNESCO is about as long as acronyms get.
        upper = [written[number].isupper() for number in np.flatnonzero(ordinary).tolist()]
        return sum(upper) > max(1, len(upper) / 2)

    def _strokes(self, split: SplitTexts, usual: np.ndarray) -> np.ndarray:
        """The word "-" where the text may have it for the hyphen after a word, or -1.

        A line that was wrapped in "TNF-alpha" leaves "TNF- alpha", which reads like "CD4- cells".
        """
        [spelling] = positions_in(self.spellings, string_keys(["-"]))
        if spelling < 0 or not split.before_hyphen.any():
            return np.full(len(usual), -1)
        stroke, signed = self.base[spelling], self._before_strokes
        within = after(split.gap != Gap.BREAK) & (after(split.start) > split.end)
        return np.where(split.before_hyphen & within & np.isin(usual, signed), stroke, -1)

    @cached_property
    def _before_strokes(self) -> np.ndarray:
        stroke = self.base[positions_in(self.spellings, string_keys(["-"]))]
        return np.unique(
            self.stream[between(self.places, self.offsets[stroke], self.offsets[stroke + 1]) - 1]
        )

    def _solid_words(self, split: SplitTexts, folded: list[str]) -> np.ndarray:
        """For each word before a hyphen, the word that it makes with the next one, or -1."""
        solid, left = np.full(len(split.gap), -1), np.flatnonzero(split.gap == Gap.HYPHEN) - 1
        pairs = zip(split.spelling[left].tolist(), split.spelling[left + 1].tolist(), strict=True)
        joined = [folded[one] + folded[other] for one, other in pairs]
        spelling = self._spellings(joined, np.zeros(len(joined), bool))
        known = (spelling >= 0) & (np.fromiter(map(len, joined), int) >= SHORTEST_COMPOUND)
        solid[left[known]] = self.base[spelling[known]]
        return self._present(solid)


def _combinations(
    firsts: np.ndarray,
    usual: np.ndarray,
    one: np.ndarray,
    other: np.ndarray,
    stroke: np.ndarray,
    halves: np.ndarray,
    solid: np.ndarray,
) -> Readings:
    """The ways to read each phrase, given those to read each of its words; -1 stands for no such way."""
    # A word becomes one or two. If the text has it in no way, it stays as it is.
    none = np.full(len(usual), _NOTHING)
    left = np.column_stack([one, other, one, other, halves[:, 0], solid, usual])
    right = np.column_stack([none, none, stroke, stroke, halves[:, 1], none, none])
    possible = (left >= 0) & (right != -1)
    possible[:, _ABSENT] = ~possible[:, :_ABSENT].any(axis=1)
    word_of_way, way = np.nonzero(possible)
    ways = np.bincount(word_of_way, minlength=len(usual))

    # A reading's number has a digit for each word, which chooses one of its ways.
    logs = np.append(0, np.cumsum(np.log(ways)))

    def product(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(logs[end] - logs[start], np.log(_MOST_READINGS))).round().astype(int)

    sizes = product(firsts[:-1], firsts[1:])
    phrase, number = spread(np.zeros_like(sizes), sizes)
    reading, word = spread(firsts[phrase], firsts[phrase + 1])
    way = way[offsets_of(ways)[word] + number[reading] // product(firsts[phrase][reading], word) % ways[word]]
    swallowed = before(way == _SOLID)
    unsound = np.where(swallowed, way == _SOLID, way == _ABSENT)
    both = np.column_stack([left[word, way], right[word, way]])
    kept = (both != _NOTHING) & ~swallowed[:, None]
    offsets = offsets_of(np.bincount(reading, kept.sum(axis=1), len(phrase)).astype(int))
    hyphenated = np.column_stack([np.zeros(len(way), bool), way == _HALVES])
    readings = Readings(phrase, offsets, both[kept], hyphenated[kept])
    if len(phrase) == len(sizes):
        return readings

    keys, sound = mixed(readings.keys(), phrase), np.bincount(reading, unsound, len(phrase)) == 0
    chosen = np.flatnonzero(sound | ((number == 0) & (np.bincount(phrase, sound) == 0)[phrase]))
    return readings.take(chosen[first_equal(keys[chosen]) == np.arange(len(chosen))])


WORDS = Part("words", Words, view="termloom_services.corpus.views:words_of")


def split_in(language: str, texts: Sequence[str]) -> SplitTexts:
    return split_words(texts, suffix_apostrophe=get_language(language).suffix_apostrophe)


def fold_words(language: str, written: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Each word folded, an acronym without its ending (LEDs, СПИДа); and whether it is spelt like one."""
    written = pc.replace_substring_regex(written, r"^([А-Я]{3,})[а-я]{1,3}$", r"\1")
    capitals = regex_mask(written, r"^\p{Lu}{2}") & ~regex_mask(written, "İ")  # KİTAP is a word, like IŞIK.
    capitals[capitals] = list(map(is_acronym, written.filter(capitals).to_pylist()))
    singular = pc.if_else(capitals, pc.utf8_rtrim(written, "s"), written)
    return fold_all(singular, dotless_i=get_language(language).dotless_i), capitals
