"""Counts the pairs of words that stand in telling patterns, such as "X or Y" and "X such as Y"."""

from collections.abc import Collection
from dataclasses import dataclass
from operator import add

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Dep, Pos, Text, has_pos
from termloom_services.arrays.groups import pair_keys
from termloom_services.corpus.coordination import REACH, Coordination
from termloom_services.corpus.cues import COMMAS, MARGIN, Cues
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.languages.language import get_language
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.vectors.sparse import count_pairs
from termloom_shared.plain import Progress, no_progress


@dataclass(frozen=True)
class Patterns:
    """Counts with a row and a column for each word of the lexicon. The first four are symmetric."""

    joined: csr_array  # X and Y, X or Y
    listed: csr_array  # X, Y, Z
    alias: csr_array  # X, also called Y
    contrast: csr_array  # from X to Y
    whole: csr_array  # The row is a part of the column.


def count_patterns(
    corpus: SegmentedCorpus, lexicon: Lexicon, *, progress: Progress = no_progress
) -> Patterns:
    total: list[csr_array] = []
    segments = len(corpus.sample_segments())
    for number, (text, own) in enumerate(lexicon.by_segment(corpus)):
        progress(number, segments)
        counts = list(vars(_count_in(text, own)).values())
        total = list(map(add, total, counts)) if total else counts
    return Patterns(*total)


def _count_in(text: Text, lexicon: Lexicon) -> Patterns:
    language, scanner = get_language(text.language), _Scanner(text, lexicon)
    joined, listed = scanner.coordinated()
    brackets = [f"( {cue}" for cue in language.or_words]
    alias = scanner.neighbours([*language.alias_cues, *brackets]) + scanner.bracketed()
    return Patterns(
        joined=_both_ways(joined),
        listed=_both_ways(listed),
        alias=_both_ways(alias),
        contrast=_both_ways(scanner.neighbours(language.contrast_cues)),
        whole=scanner.nouns(language.whole_last, language.whole_first),
    )


def _both_ways(counts: csr_array) -> csr_array:
    return (counts + counts.T).tocsr()


class _Scanner:
    """Finds cues in a text, and the lexicon's words on either side of them."""

    def __init__(self, text: Text, lexicon: Lexicon) -> None:
        self.text, self.lexicon = text, lexicon
        self.language, size = get_language(text.language), len(lexicon.token_word)
        self.cues = Cues(text)
        self.pos, self.sentence = self.cues.pos, self.cues.sentence
        # By token: the word that it is, and the longest ones that start and end with it.
        self.single, self.starting, self.ending = np.full((3, size + MARGIN), -1, np.int32)
        self.end = np.arange(1, size + MARGIN + 1, dtype=np.int32)
        self.start = np.arange(size + MARGIN, dtype=np.int32)
        lengths = lexicon.end - lexicon.start
        for length in np.flatnonzero(np.bincount(lengths)):
            some = lexicon.occurrences().take(lengths == length)
            self.starting[some.start], self.ending[some.end - 1] = some.phrase, some.phrase
            self.end[some.start], self.start[some.end - 1] = some.end, some.start
            if length == 1:
                self.single[some.start] = some.phrase
        self.coordination, self.article = Coordination(text), self.cues.among(self.language.articles)
        self.opener = self.cues.among([*COMMAS, "("])
        self.filler = self.article | self.cues.among(['"', "“", "„", "«"])
        self.noun = has_pos(self.pos, Pos.NOUN, Pos.PROPN)

    def neighbours(self, cues: Collection[str]) -> csr_array:
        """The words on either side of a cue."""
        return self._count(*self._around(*self._find(cues)))

    def bracketed(self) -> csr_array:
        left, right = self._find(["("])
        closed = self.cues.among([")"])[self.end[right]]
        return self._count(self.ending[left[closed]], self.starting[right[closed]])

    def coordinated(self) -> tuple[csr_array, csr_array]:
        """The last two items of each list; and its other pairs, by the commas and by the parse."""
        lists = self.coordination.lists(self.lexicon.occurrences().longest())
        items, batches = lists.items, lists.pairs()
        first, second = next(batches)
        left, right, last = items.end[first] - 1, items.start[second], ~np.isin(second, first)
        pairs = [self._around(left[~last], right[~last])]
        pairs += [(items.phrase[first], items.phrase[second]) for first, second in batches]
        conjunct = np.flatnonzero(self.text.parses.dep == Dep.CONJ)
        first = conjunct + self.text.parses.head[conjunct]
        many = np.isin(first, conjunct) | (np.bincount(first)[first] > 1)
        pairs.append((self.single[first[many]], self.single[conjunct[many]]))
        listed = self._count(*map(np.concatenate, zip(*pairs, strict=True)))
        return self._count(*self._around(left[last], right[last])), listed

    def nouns(self, low_first: Collection[str], low_last: Collection[str]) -> csr_array:
        """Counts (low, high) for the noun phrases around cues. After a cue, a list may follow."""
        left, right = self._find(low_first)
        left, right = self._noun_phrases(left, right)
        pairs = [
            (self.ending[left], self.starting[right]),
            (self.ending[left], self.single[self.end[right] - 1]),
        ]
        left, right = self._find(low_last)
        for _ in range(REACH):
            left, right = self._noun_phrases(left, right)
            pairs += [(self.starting[right], self.single[left]), (self.starting[right], self.ending[left])]
            known = self.starting[right] >= 0
            right, separator = self.coordination.following(self.end[right[known]])
            left, right = left[known][separator > 0], right[separator > 0]
        # A phrase of one word has been counted as itself and as its head.
        return self._count(*map(np.concatenate, zip(*pairs, strict=True))) / 2

    def _noun_phrases(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        right = self._past(right, self.filler)
        if not self.language.head_comes_first:
            modifier = has_pos(self.pos[right], Pos.ADJ, Pos.ADV) & (self.end[right] == right + 1)
            right = right + modifier
        nominal = [self.noun[at] | (self.pos[at] == Pos.UNKNOWN) for at in (left, self.end[right] - 1)]
        whole = nominal[0] & nominal[1] & ~self.noun[self.end[right]]
        return left[whole], right[whole]

    def _around(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of the single words and, where they differ from these, of the longest terms."""
        right = self._past(right, self.filler)
        parallel = ~(self.noun[right] & self.noun[right + 1])
        long = (
            (self.ending[left] != self.single[left])
            | (self.starting[right] != self.single[right])
            | ~parallel
        )
        return (
            np.concatenate([self.single[left[parallel]], self.ending[left[long]]]),
            np.concatenate([self.single[right[parallel]], self.starting[right[long]]]),
        )

    def _find(self, cues: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
        """The tokens before and after each cue. A comma or bracket in front of it is passed over."""
        split = [cue.rpartition(" … ") for cue in cues]
        found = self.cues.find(middle for _, _, middle in split)
        left, right = found.start - 1 - self.opener[found.start - 1], found.end
        kept = (self.sentence[left] == self.sentence[right]) & (left >= 0)
        for number, (opening, _, _) in enumerate(split):
            if opening:
                some = np.flatnonzero(found.phrase == number)
                ahead = self.start[left[some]] - 1
                kept[some] &= self.cues.among([opening], ahead - self.article[ahead])
        spans = np.unique(pair_keys(left[kept], right[kept]))
        return spans >> 32, spans.astype(np.int32).astype(np.int64)

    def _count(self, rows: np.ndarray, columns: np.ndarray) -> csr_array:
        return count_pairs(np.where(rows == columns, -1, rows), columns, (len(self.lexicon.words),) * 2)

    @staticmethod
    def _past(tokens: np.ndarray, skipped: np.ndarray) -> np.ndarray:
        for _ in range(2):
            tokens = tokens + skipped[tokens]
        return tokens
