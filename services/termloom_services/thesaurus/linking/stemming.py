"""Names as bags of stems: "Kidney Diseases" and "disease of the kidney" are one bag."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import Stemmer
from scipy.sparse import csr_array, vstack

from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import among, compact, encode, fold_all, regex_mask, strings, unify
from termloom_services.corpus.concepts.linking.spellings import plainest
from termloom_services.corpus.words import split_in
from termloom_services.languages.language import Language, get_language
from termloom_services.vectors.sparse import count_pairs

Reduce = Callable[[pa.Array, str], pa.Array]  # Takes folded words and their language.

_NAMES_AT_ONCE = 100_000
_SHORTEST_STEMMED = 5  # Letters. A stemmer takes "ALS" for the plural of "Al".
_SHORTEST_BASE = 4
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστφχψω"
}


@dataclass(frozen=True)
class StemBags:
    stems: pa.Array
    rows: csr_array  # A row a name, with a 1 for each of its stems.

    def keys(self) -> np.ndarray:
        """Equal for equal bags, also those of another call; 0 for an empty one."""
        used, stem = compact(self.stems, self.rows.indices)
        sums = np.cumsum(np.append(np.uint64(0), string_keys(used.to_pylist())[stem]))
        return np.diff(sums[self.rows.indptr])


def stems_of(folded: pa.Array, language: str) -> pa.Array:
    plain = _respelt(folded, get_language(language))
    pairs = zip(plain, _snowball(plain, language), strict=True)
    return strings(
        stem if len(word) >= _SHORTEST_STEMMED or len(stem) == 3 == len(word) - 1 else word
        for word, stem in pairs
    )


def uninflected(folded: pa.Array, language: str) -> pa.Array:
    """Of words with one stem, it keeps "author" from "authority", and not "company" from "companies"."""
    known = get_language(language)
    if not (endings := [one for one in (*known.inflections, *known.plural_endings) if one.isalpha()]):
        return stems_of(folded, language)
    ending = re.compile(rf"(?:{'|'.join(endings)}|[aeiouy]){{1,4}}$")
    return strings(ending.sub("", word) for word in _respelt(folded, known))


def bags_of(names: Sequence[str], language: str, reduce: Reduce = stems_of) -> StemBags:
    starts = range(0, max(1, len(names)), _NAMES_AT_ONCE)
    batches = [_words_of(names[start : start + _NAMES_AT_ONCE], language) for start in starts]
    words, numbers = unify([words for words, _, _ in batches])
    distinct, stem = encode(reduce(words, language))
    rows = [
        count_pairs(name, stem[number[word]], (min(_NAMES_AT_ONCE, len(names) - start), len(distinct)))
        for start, number, (_, name, word) in zip(starts, numbers, batches, strict=True)
    ]
    return StemBags(distinct, vstack(rows, "csr").sign())


def _snowball(words: list[str], language: str) -> list[str]:
    """Not `languages.stems`, which goes on to the verb: a liver is not what lives."""
    try:
        return Stemmer.Stemmer(get_language(language).code, 0).stemWords(words)
    except KeyError:  # Snowball lacks the language.
        return words


def _respelt(folded: pa.Array, language: Language) -> list[str]:
    """All but the inflection, which the stemmer needs: the "ys" of "kidneys" is not that of "analyse"."""
    words = [_GREEK.get(word, word) for word in folded.to_pylist()]
    endings = sorted(language.inflections, key=len)
    sizes = [next((len(one) for one in endings if word[_SHORTEST_BASE:].endswith(one)), 0) for word in words]
    bases = plainest([word[: len(word) - size] for word, size in zip(words, sizes, strict=True)], language)
    return [base + word[len(word) - size :] for base, word, size in zip(bases, words, sizes, strict=True)]


def _words_of(names: Sequence[str], language: str) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The folded words, and each use's name and word. The last word is no article: "vitamin a"."""
    split, known = split_in(language, names), get_language(language)
    name, place = spread(split.firsts[:-1], split.firsts[1:])
    is_glue = among(split.spellings, {*known.articles, *known.genitives})[split.spelling]
    is_glue &= place + 1 < split.firsts[name + 1]
    is_word = regex_mask(split.spellings, r"^[\pL\pN+#]")[split.spelling]
    kept = is_word & ~is_glue
    return fold_all(split.spellings, dotless_i=known.dotless_i), name[kept], split.spelling[kept]
