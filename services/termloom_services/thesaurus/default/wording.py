"""How alike two names are in their letters and in their words."""

import re
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Postfix, Prefix
from scipy.sparse import csr_array

from termloom_services.arrays.groups import best_of, pair_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import encode, strings
from termloom_services.corpus.concepts.linking.spellings import plainest
from termloom_services.languages.language import Language
from termloom_services.languages.stems import stems
from termloom_services.vectors.ngrams import ngram_vectors, tf_idf
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import unit_rows

POSSESSIVE = re.compile(r"['’]s\b|(?<=s)['’](?= )")
_ROOT, _LONGEST_PREFIX = 5, 5  # Letters.
_PIECE = re.compile(r"\w+[+#]*")


class Alignment(NamedTuple):
    """What becomes of a name's words in another name, with a value for each pair."""

    covered: np.ndarray  # The share that has a counterpart spelt alike. Rare words weigh more.
    left: np.ndarray  # How many the other name lacks.
    keeps_head: np.ndarray
    stem: np.ndarray  # The rarest of those that are left, or -1.


class NameWording:
    """Names in small letters, each as its character n-grams and as the stems of its words."""

    def __init__(self, names: list[str], count: np.ndarray, language: Language) -> None:
        pieces = [_head_last(name, language) for name in plainest(names, language)]
        self.length = np.fromiter(map(len, pieces), np.int64, len(pieces))
        self._starts = offsets_of(self.length)
        words, word = encode(strings([piece for some in pieces for piece in some]))
        distinct, stem = encode(strings(stems(words.to_pylist(), language.code)))
        self._stem, shape = stem[word], (len(names), len(distinct))
        self.head = self._stem[self._starts[1:] - 1]
        self._rarity = np.log1p(len(names) / np.bincount(self._stem))
        self.plain = np.array([" ".join(some) for some in pieces], object)
        self.size = np.fromiter(map(len, self.plain), np.uint16, len(names))
        self._spelt = np.array(distinct.to_pylist(), object)
        self._stem_letters = ngram_vectors(self._spelt.tolist())
        self.letters = ngram_vectors(self.plain.tolist())
        self.stems = tf_idf(count_pairs(np.repeat(np.arange(len(names)), self.length), self._stem, shape))
        single = np.flatnonzero(self.length == 1)
        weights = np.sqrt(count[single], dtype=np.float32)
        # A row a stem, with the words that consist of it alone.
        self.words_of_stem = csr_array((weights, (self._stem[self._starts[single]], single)), shape[::-1])

    def between_stems(self, rows: np.ndarray, others: np.ndarray, values: np.ndarray) -> csr_array:
        """For two stems, the highest value among these pairs of single words."""
        one, other = self._stem[self._starts[rows]], self._stem[self._starts[others]]
        one, other, values = np.append(one, other), np.append(other, one), np.tile(values, 2)
        best = best_of(pair_keys(one, other), values)
        return csr_array((values[best], (one[best], other[best])), (len(self._rarity),) * 2)

    def of_stems(self, vectors: np.ndarray) -> np.ndarray:
        """A unit vector for each stem, from those of the names."""
        return unit_rows(self.words_of_stem @ vectors)

    def shared_ends(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For two single words, the share of the shorter that both start with; and that both end with."""
        single = (self.length[rows] == 1) & (self.length[others] == 1)
        one, other, shared = rows[single], others[single], np.zeros((2, len(rows)), np.float32)
        shared[0, single] = self.prefixes(one, other)
        shared[1, single] = process.cpdist(self.plain[one], self.plain[other], scorer=Postfix.similarity)
        return shared / np.minimum(self.size[rows], self.size[others])

    def prefixed(self, stems: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Whether one stem's root stands in the other behind a short prefix."""
        starts, roots = self._spelt.astype(f"U{_ROOT + _LONGEST_PREFIX}"), self._spelt.astype(f"U{_ROOT}")
        found = [np.strings.find(starts[a], roots[b]) > 0 for a, b in ((stems, others), (others, stems))]
        has_root = np.strings.str_len(roots) == _ROOT
        return (found[0] | found[1]) & has_root[stems] & has_root[others]

    def prefixes(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """How many characters both start with."""
        return process.cpdist(self.plain[rows], self.plain[others], scorer=Prefix.similarity)

    def aligned(self, rows: np.ndarray, others: np.ndarray) -> Alignment:
        pair, own = spread(self._starts[rows], self._starts[rows + 1])
        word, theirs = spread(self._starts[others[pair]], self._starts[others[pair] + 1])
        stem, counterpart = self._stem[own], self._stem[theirs]
        of_word, of_pair = offsets_of(self.length[others[pair]])[:-1], offsets_of(self.length[rows])
        spelt_alike = np.maximum.reduceat(pair_dots(self._stem_letters, stem[word], counterpart), of_word)
        left = ~np.logical_or.reduceat(stem[word] == counterpart, of_word)
        weight = self._rarity[stem]
        rarest = np.where(left, (1000 * weight).astype(np.int64) << 32 | stem, -1)
        return Alignment(
            covered=np.bincount(pair, spelt_alike * weight) / np.bincount(pair, weight),
            left=np.bincount(pair, left),
            keeps_head=~left[of_pair[1:] - 1],
            stem=np.maximum.reduceat(rarest, of_pair[:-1]).astype(np.int32),
        )


def _head_last(name: str, language: Language) -> list[str]:
    """Its words but for articles and "of". "Loss of blood" thus ends as "blood loss" does."""
    if name.isalpha():
        return [name]
    words = _PIECE.findall(POSSESSIVE.sub("", name))
    words = [word for word in words[:-1] if word not in language.articles] + words[-1:]  # "Vitamin A"
    joiners = language.prepositions | language.genitives
    if language.head_comes_first:
        words.reverse()
    elif cut := next((n for n, word in enumerate(words[:-1]) if n and word in joiners), 0):
        words = words[cut:] + words[:cut]
    return [word for word in words if word not in language.genitives] or [name]
