"""Links the spellings of one word: anemia and anaemia."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import compress
from operator import eq
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Postfix, Prefix

from termloom_services.analysis.lemmas import are_common_words, dictionary_lemmas
from termloom_services.annotation import Pos
from termloom_services.arrays.groups import first_equal, pair_keys
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.concepts.linking.found import Found, LinkSource
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.links import SURE, Doubt, NameLink
from termloom_services.languages.language import Language

_SHORTEST = 5  # Letters. Shorter words are told apart by just such changes: four and for.
_UNMISTAKABLE = 8  # Two words of this length are hardly ever spelt alike by chance.
_CLEAR_FIT = 0.05  # See Names.context_fit.
_TELLING = 10  # Occurrences.


class SpellingPair(NamedTuple):
    """Two words with one plainest spelling, the commoner first."""

    full: str
    other: str
    rarer_count: int
    family: int

    @property
    def letters(self) -> int:
        return min(len(self.full), len(self.other))


def plain_keys(forms: pa.Array, language: Language) -> np.ndarray:
    """A hash of each form's plainest spelling, or 0 if it is no common word."""
    is_word = regex_mask(forms, r"^\pL\p{Ll}+$" if language.capitalises_nouns else r"^\p{Ll}+$")
    keys = np.zeros(len(forms), np.uint64)
    keys[is_word] = string_keys(plainest(forms.filter(is_word).to_pylist(), language))
    return keys


def word_pairs(names: Names, keys: np.ndarray) -> list[SpellingPair]:
    """In base forms where the text has both. `keys` are the `plain_keys` of the corpus's forms."""
    spelt, word, count = names.text.tokens.forms, names.words.vocabulary.word, names.words.vocabulary.uses
    forms = np.flatnonzero((keys > 0) & (count > 0))
    ordered = np.sort(keys[forms])
    forms = forms[pc.is_in(keys[forms], pa.array(ordered[1:][ordered[1:] == ordered[:-1]])).to_numpy(False)]
    forms = forms[np.argsort(-count[forms], kind="stable")]
    first = first_equal(keys[forms])
    pairs = np.column_stack([forms[first], forms])[np.argsort(first, kind="stable")]
    pairs = pairs[word[pairs[:, 0]] != word[pairs[:, 1]]]
    uninflected = names.are_uninflected(spelt.take(pairs.ravel()).to_pylist()).reshape(-1, 2).sum(axis=1)
    pairs = pairs[np.argsort(-uninflected, kind="stable")]
    pairs = pairs[np.sort(np.unique(pair_keys(*np.sort(word[pairs]).T), return_index=True)[1])]
    full, other = (spelt.take(side).to_pylist() for side in pairs.T)
    families = string_keys(map(" ".join, zip(full, other, strict=True))).tolist()
    found = map(SpellingPair, full, other, count[pairs[:, 1]].tolist(), families)
    return [pair for pair in found if pair.letters >= _SHORTEST - 1]


def word_spellings(names: Names, pairs: list[SpellingPair], others: list[SpellingPair]) -> Iterator[Found]:
    """Of words of any part of speech. The corpus's `others` help to show which changes are usual."""
    pairs, code = _without_names(names, pairs), names.text.language
    full, other = [pair.full for pair in pairs], [pair.other for pair in pairs]
    listed = are_common_words(code, full) & are_common_words(code, other)
    # Contexts cost the most, and only decide for short words.
    short = np.array([pair.letters < _UNMISTAKABLE for pair in pairs], bool)
    sides = [list(compress(side, short)) for side in (full, other)]
    fits, same_pos, same_base = np.zeros((3, len(pairs)))
    fits[short], same_pos[short] = names.context_fit(*sides), np.equal(*map(names.usual_pos, sides))
    # "Filing" and "filling" are spelt alike, but "file" and "fill" are not.
    same_base[short] = list(
        map(eq, *(plainest(dictionary_lemmas(code, side), names.language, 0) for side in sides))
    )
    telling = (*pairs, *others) if (short & listed).any() else ()
    usual = {_change(*pair[:2]) for pair in telling if pair.letters >= _UNMISTAKABLE}
    for number, (pair, both_listed, fit) in enumerate(zip(pairs, listed, fits, strict=True)):
        a, b, letters = *pair[:2], pair.letters
        if _unaccented(a.lower()) == _unaccented(b.lower()):
            # Where accents tell words apart, those are often of one family: traite and traité.
            least = _SHORTEST + 1 if fit > _CLEAR_FIT else _UNMISTAKABLE
            sure = a[-1] == b[-1] and not both_listed and letters >= least
        else:
            # Dyspnoea follows diarrhoea, unless there are contexts enough to say otherwise.
            is_open = same_pos[number] and pair.rarer_count < _TELLING
            follows = letters >= _SHORTEST and _change(a, b) in usual and (fit > 0 or is_open)
            alike = both_listed and same_base[number]
            sure = letters >= _UNMISTAKABLE or (alike and (follows or fit > _CLEAR_FIT))
        yield Found(variant(a, b, sure=sure), LinkSource.WORD, pair.family)


def _without_names(names: Names, pairs: list[SpellingPair]) -> list[SpellingPair]:
    """Walter is not Walther."""
    capitalised = [pair for pair in pairs if not pair.full.islower()]
    pos = names.usual_pos([name for pair in capitalised for name in pair[:2]]).reshape(-1, 2)
    proper = set(compress(capitalised, (pos == Pos.PROPN).any(axis=1)))
    return [pair for pair in pairs if pair not in proper]


def variant(full: str, other: str, *, sure: bool) -> NameLink:
    doubt = Doubt.NONE if sure else Doubt.LOOKALIKE
    return NameLink(full, other, False, SURE if sure else 0.5, bool(sure), doubt)


def plainest(words: list[str], language: Language, shortest: int = _SHORTEST) -> list[str]:
    """A key that a word shares with its other spellings."""
    changes = language.spelling_variants
    changeable = re.compile("|".join(changes) or "$^")
    keys = (
        changeable.sub(lambda found: changes[found[0]], w) if len(w) >= shortest else w
        for w in map(str.lower, words)
    )
    # A language that writes "ä" as "ae" has no use for "a".
    return list(keys if language.joins_compounds else map(_unaccented, keys))


def _unaccented(word: str) -> str:
    return word if word.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def _change(one: str, other: str) -> frozenset[str]:
    """Where two spellings differ, with a letter on each side."""
    start = Prefix.similarity(one, other)
    end = Postfix.similarity(one[start:], other[start:])
    return frozenset(word[max(0, start - 1) : len(word) - end + 1] for word in (one, other))
