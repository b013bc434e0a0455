"""The corpus as a stream of words, which is what phrases are compared by.

Case, inflection, hyphens and the analyzer's token boundaries leave no trace in the stream, so "5-HT",
"5 - ht" and "5HT" are the same two words. But an acronym is another word than the one that it is spelt like.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.keys import sequence_keys, string_keys
from termloom_services.arrays.masks import after
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import fold_all, regex_mask
from termloom_services.corpus.splitting import Gap, SplitTexts, split_words
from termloom_services.corpus.vocabulary import Vocabulary
from termloom_services.languages.language import get_language
from termloom_services.parts import TEXT, Part
from termloom_shared.spelling import LONGEST_ACRONYM, is_acronym

FUNCTION_POS = (Pos.ADP, Pos.AUX, Pos.CCONJ, Pos.DET, Pos.PART, Pos.PRON, Pos.SCONJ)

SHORTEST_COMPOUND = 4  # Letters: "U-S" is no spelling of "us".
_MOST_READINGS = 16
_FAR_COMMONER = 10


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


@dataclass(frozen=True)
class Words:
    """A text's words, and where each stands. A *place* is a position in `stream`.

    A word's id is the position of its base form in `spellings`. The ids of acronyms come after those.
    """

    language: str
    spellings: np.ndarray  # uint64, sorted: hashes of the folded spellings.
    base: np.ndarray  # int32 a spelling: its word.
    acronym: np.ndarray  # int32 a spelling: the other word that it is in capitals, or -1.
    lowercase: np.ndarray  # bool a spelling: running text has it with small letters, for the most part.
    any_case: np.ndarray  # bool a spelling: running text never has it in small letters.
    halves: np.ndarray  # int32, two a word: what the text also writes it as, with a hyphen; or -1.
    endings: list[list[str]]  # The corpus's commonest [inflected, base] endings, for spellings that it lacks.
    stream: np.ndarray  # int32: the corpus's words in order.
    gap: np.ndarray  # uint8 a place: Gap.
    start: np.ndarray  # int32 a place: characters from the start of its document.
    length: np.ndarray  # uint16 a place.
    token: np.ndarray  # int32 a place: the token that it starts in.
    continues: np.ndarray  # bool a token: it starts inside a word, or where no match may begin.
    places: np.ndarray  # int32: places, grouped by word.
    offsets: np.ndarray  # int64: each word's start in `places`, then the total.
    vocabulary: Vocabulary

    def counts(self, words: np.ndarray) -> np.ndarray:
        return np.where(words < 0, 0, self.offsets[words + 1] - self.offsets[words])

    def places_of(self, tokens: np.ndarray) -> np.ndarray:
        """Where tokens start in the stream."""
        return np.searchsorted(self.token, tokens.astype(np.int32))

    def keys(self, phrases: Sequence[str]) -> np.ndarray:
        """A number that a phrase shares with its variants; 0 if the corpus lacks one of its words."""
        readings = self.read(phrases)
        return readings.keys()[np.searchsorted(readings.phrase, np.arange(len(phrases)))]

    def read(self, phrases: Sequence[str], *, as_list: bool = True) -> Readings:
        """Unless `as_list`, no phrase says anything about the case of the others."""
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

        has_halves = (usual >= 0) & (self.halves[usual, 0] >= 0)
        ambiguous = np.unique(phrase[either | has_halves | (solid >= 0) | (stroke >= 0)])
        plain = Readings(np.arange(len(phrases)), split.firsts, usual, np.zeros(len(usual), bool))
        return self._with_alternatives(plain, ambiguous, other, solid, stroke) if len(ambiguous) else plain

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
        ordinary = (spelling >= 0) & self.lowercase[spelling] & (length > LONGEST_ACRONYM)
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
        stroke = self.base[spelling]
        signed = self.stream[self.places[self.offsets[stroke] : self.offsets[stroke + 1]] - 1]
        within = after(split.gap != Gap.BREAK) & (after(split.start) > split.end)
        return np.where(split.before_hyphen & within & np.isin(usual, signed), stroke, -1)

    def _solid_words(self, split: SplitTexts, folded: list[str]) -> np.ndarray:
        """For each word before a hyphen, the word that it makes with the next one, or -1."""
        solid, left = np.full(len(split.gap), -1), np.flatnonzero(split.gap == Gap.HYPHEN) - 1
        pairs = zip(split.spelling[left].tolist(), split.spelling[left + 1].tolist(), strict=True)
        joined = [folded[one] + folded[other] for one, other in pairs]
        spelling = self._spellings(joined, np.zeros(len(joined), bool))
        known = (spelling >= 0) & (np.fromiter(map(len, joined), int) >= SHORTEST_COMPOUND)
        solid[left[known]] = self.base[spelling[known]]
        return np.where(self.counts(solid) > 0, solid, -1)

    def _with_alternatives(
        self, plain: Readings, ambiguous: np.ndarray, other: np.ndarray, solid: np.ndarray, stroke: np.ndarray
    ) -> Readings:
        # Each way to read on from a word: the words, with ~ for a hyphen before one, and how many it covers.
        ways: dict[int, list[tuple[tuple[int, ...], int]]] = {}
        at = spread(plain.offsets[ambiguous], plain.offsets[ambiguous + 1])[1]
        both = np.column_stack([plain.words[at], other[at]])
        halves = np.where(both[:, :1] < 0, -1, self.halves[both[:, 0]])
        columns = (at, np.where(self.counts(both) > 0, both, -1), halves, solid[at], stroke[at])
        for place, singles, (left, right), whole, sign in zip(
            *(one.tolist() for one in columns), strict=True
        ):
            ways[place] = [((one,), 1) for one in singles if one >= 0]
            ways[place] += [((one, sign), 1) for one in singles if min(one, sign) >= 0]
            ways[place] += [((left, ~right), 1)] * (left >= 0) + [((whole,), 2)] * (whole >= 0)

        owners, found = list[int](), list[tuple[int, ...]]()
        bounds = (ambiguous, plain.offsets[ambiguous], plain.offsets[ambiguous + 1])
        for phrase, first, end in zip(*(column.tolist() for column in bounds), strict=True):
            rest: dict[int, list[tuple[int, ...]]] = {end: [()]}
            for place in reversed(range(first, end)):
                options = [head + tail for head, covered in ways[place] for tail in rest[place + covered]]
                rest[place] = list(dict.fromkeys(options))[:_MOST_READINGS]
                rest.pop(place + 2, None)
            owners += [phrase] * len(rest[first])
            found += rest[first]

        added = np.fromiter(chain.from_iterable(found), np.int64)
        words = np.concatenate([plain.words, np.where(added < 0, ~added, added)])
        hyphenated = np.concatenate([plain.hyphenated, added < 0])
        sizes = np.concatenate([np.diff(plain.offsets), np.fromiter(map(len, found), np.int64)])
        phrases, offsets = np.concatenate([plain.phrase, np.array(owners, np.int64)]), offsets_of(sizes)
        kept = np.concatenate(
            [np.setdiff1d(plain.phrase, owners), np.arange(len(plain.phrase), len(phrases))]
        )
        kept = kept[np.argsort(phrases[kept], kind="stable")]
        items = spread(offsets[kept], offsets[kept + 1])[1]
        return Readings(phrases[kept], offsets_of(sizes[kept]), words[items], hyphenated[items])


WORDS = Part("words", Words, "termloom_services.corpus.word_indexing:index_words", (TEXT,), version=5)


def split_in(language: str, texts: Sequence[str]) -> SplitTexts:
    return split_words(texts, suffix_apostrophe=get_language(language).suffix_apostrophe)


def fold_words(language: str, written: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Each word folded, an acronym without its ending (LEDs, СПИДа); and whether it is spelt like one."""
    written = pc.replace_substring_regex(written, r"^([А-Я]{3,})[а-я]{1,3}$", r"\1")
    capitals = regex_mask(written, r"^\p{Lu}{2}") & ~regex_mask(written, "İ")  # KİTAP is a word, like IŞIK.
    capitals[capitals] = list(map(is_acronym, written.filter(capitals).to_pylist()))
    singular = pc.if_else(capitals, pc.utf8_rtrim(written, "s"), written)
    return fold_all(singular, dotless_i=get_language(language).dotless_i), capitals
