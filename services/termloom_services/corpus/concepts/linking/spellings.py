"""Links the spellings of one word: anemia and anaemia."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Postfix, Prefix

from termloom_services.analysis.lemmas import are_common_words, dictionary_lemmas
from termloom_services.annotation import Pos
from termloom_services.arrays.groups import commonest
from termloom_services.arrays.strings import encode, regex_mask, strings
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.links import SURE, Doubt, NameLink
from termloom_services.languages.language import Language

_SHORTEST = 5  # Letters. Shorter words are told apart by just such changes: four and for.
_UNMISTAKABLE = 8  # Two words of this length are hardly ever spelt alike by chance.
_CLEAR_FIT = 0.05  # See Names.context_fit.
_TELLING = 10  # Occurrences.


class _Pair(NamedTuple):
    """Two words with one plainest spelling, the commoner first."""

    full: str
    other: str
    same_pos: bool
    rarer_count: int


def word_spellings(names: Names) -> Iterator[NameLink]:
    """Of words of any part of speech."""
    pairs, code = _pairs(names), names.text.language
    full, other = [pair.full for pair in pairs], [pair.other for pair in pairs]
    listed = are_common_words(code, full) & are_common_words(code, other)
    # "Filing" and "filling" are spelt alike, but "file" and "fill" are not.
    bases = zip(
        *(plainest(dictionary_lemmas(code, side), names.language, 0) for side in (full, other)), strict=True
    )
    usual = {_change(*pair[:2]) for pair in pairs if min(map(len, pair[:2])) >= _UNMISTAKABLE}
    for pair, both_listed, (one, two), fit in zip(
        pairs, listed, bases, names.context_fit(full, other), strict=True
    ):
        a, b, letters = *pair[:2], min(map(len, pair[:2]))
        if _unaccented(a.lower()) == _unaccented(b.lower()):
            # Where accents tell words apart, those are often of one family: traite and traité.
            least = _SHORTEST + 1 if fit > _CLEAR_FIT else _UNMISTAKABLE
            sure = a[-1] == b[-1] and not both_listed and letters >= least
        else:
            # Dyspnoea follows diarrhoea, unless there are contexts enough to say otherwise.
            is_open = pair.same_pos and pair.rarer_count < _TELLING
            follows = letters >= _SHORTEST and _change(a, b) in usual and (fit > 0 or is_open)
            alike = both_listed and one == two
            sure = letters >= _UNMISTAKABLE or (alike and (follows or fit > _CLEAR_FIT))
        if sure or letters >= _SHORTEST - 1:
            yield variant(a, b, sure=sure)


def _pairs(names: Names) -> list[_Pair]:
    """In base forms where the text has both. Names are left out: Walter is not Walther."""
    tokens, word = names.text.tokens, names.words.vocabulary.word
    common_word = r"^\pL\p{Ll}+$" if names.language.capitalises_nouns else r"^\p{Ll}+$"
    count = np.bincount(tokens.form, minlength=len(word))
    forms = np.flatnonzero(regex_mask(tokens.forms, common_word) & (count > 0))
    forms = forms[np.argsort(-count[forms], kind="stable")]
    groups = families(strings(plainest(tokens.forms.take(forms).to_pylist(), names.language)))
    pairs = forms[np.array([(some[0], one) for some in groups for one in some[1:]], int).reshape(-1, 2)]
    pairs = pairs[word[pairs[:, 0]] != word[pairs[:, 1]]]
    uninflected = (
        names.are_uninflected(tokens.forms.take(pairs.ravel()).to_pylist()).reshape(-1, 2).sum(axis=1)
    )
    pairs = pairs[np.argsort(-uninflected, kind="stable")]
    pairs = pairs[np.sort(np.unique(np.sort(word[pairs]), axis=0, return_index=True)[1])]
    token = np.flatnonzero(np.isin(word, word[pairs])[tokens.form])
    pos = commonest(word[tokens.form[token]], names.text.tags.pos[token], len(word))[word[pairs]]
    spelt = (tokens.forms.take(side).to_pylist() for side in pairs.T)
    return [
        _Pair(a, b, tags[0] == tags[1], rarer)
        for a, b, tags, rarer in zip(*spelt, pos.tolist(), count[pairs[:, 1]].tolist(), strict=True)
        if a.islower() or Pos.PROPN not in tags
    ]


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


def families(keys: pa.Array) -> list[list[int]]:
    """The positions of each key that stands more than once."""
    number = encode(keys)[1]
    shared = np.flatnonzero(np.bincount(number)[number] > 1)
    found = defaultdict(list)
    for position, key in zip(shared.tolist(), number[shared].tolist(), strict=True):
        found[key].append(position)
    return list(found.values())
