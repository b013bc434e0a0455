"""Names as bags of stems: "Kidney Diseases" and "disease of the kidney" are one bag."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import among, compact, encode, fold_all, regex_mask, strings, unify
from termloom_services.corpus.concepts.linking.spellings import plainest
from termloom_services.corpus.words import split_in
from termloom_services.languages.language import get_language
from termloom_services.languages.stems import stems
from termloom_services.vectors.sparse import count_pairs

_NAMES_AT_ONCE = 100_000
_SHORTEST_STEMMED = 5  # Letters. A stemmer takes "ALS" for the plural of "Al".
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστφχψω"
}


@dataclass(frozen=True)
class Bags:
    stems: pa.Array
    rows: csr_array  # A row a name, with a 1 for each of its stems.

    def keys(self) -> np.ndarray:
        """Equal for equal bags, also those of another call; 0 for an empty one."""
        used, stem = compact(self.stems, self.rows.indices)
        sums = np.cumsum(np.append(np.uint64(0), string_keys(used.to_pylist())[stem]))
        return np.diff(sums[self.rows.indptr])


def bags_of(names: Sequence[str], language: str) -> Bags:
    starts = range(0, max(1, len(names)), _NAMES_AT_ONCE)
    batches = [_words_of(names[start : start + _NAMES_AT_ONCE], language) for start in starts]
    words, numbers = unify([words for words, _, _ in batches])
    distinct, stem = encode(stems_of(words, language))
    rows = [
        count_pairs(name, stem[number[word]], (min(_NAMES_AT_ONCE, len(names) - start), len(distinct)))
        for start, number, (_, name, word) in zip(starts, numbers, batches, strict=True)
    ]
    return Bags(distinct, vstack(rows, "csr").sign())


def stems_of(folded: pa.Array, language: str) -> pa.Array:
    plain = plainest([_GREEK.get(word, word) for word in folded.to_pylist()], get_language(language))
    pairs = zip(plain, stems(plain, language), strict=True)
    return strings(
        stem if len(word) >= _SHORTEST_STEMMED or len(stem) == 3 == len(word) - 1 else word
        for word, stem in pairs
    )


def _words_of(names: Sequence[str], language: str) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The folded words, and each use's name and word. The last word is no article: "vitamin a"."""
    split, known = split_in(language, names), get_language(language)
    name, place = spread(split.firsts[:-1], split.firsts[1:])
    is_glue = among(split.spellings, {*known.articles, *known.genitives})[split.spelling]
    is_glue &= place + 1 < split.firsts[name + 1]
    is_word = regex_mask(split.spellings, r"^[\pL\pN+#]")[split.spelling]
    kept = is_word & ~is_glue
    return fold_all(split.spellings, dotless_i=known.dotless_i), name[kept], split.spelling[kept]
