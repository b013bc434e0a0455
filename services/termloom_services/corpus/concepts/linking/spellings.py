"""Links the spellings of one word: anemia and anaemia."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Postfix, Prefix

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.annotation import Pos
from termloom_services.arrays.groups import commonest
from termloom_services.arrays.strings import encode, regex_mask
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.links import SURE, Doubt, NameLink
from termloom_services.languages.language import Language

_SHORTEST = 5  # Letters. Shorter words are told apart by just such changes: four and for.
_UNMISTAKABLE = 8  # Two words of this length are hardly ever spelt alike by chance.
_CLEAR_FIT = 0.03  # See Names.context_fit.
_TELLING = 10  # Occurrences.


def word_spellings(names: Names) -> Iterator[NameLink]:
    """Of words of any part of speech. Names of people are left out: Walter is not Walther."""
    tokens, tags, word = names.text.tokens, names.text.tags, names.words.vocabulary.word
    common_word = r"^\pL\p{Ll}+$" if names.language.capitalises_nouns else r"^\p{Ll}+$"
    count = np.bincount(tokens.form, minlength=len(word))
    forms = np.flatnonzero(regex_mask(tokens.forms, common_word) & (count > 0))
    forms = forms[np.argsort(-count[forms], kind="stable")]
    spelt = tokens.forms.take(forms).to_pylist()
    groups = families(pa.array(plainest([one.lower() for one in spelt], names.language), pa.string()))
    pairs = np.array([(some[0], one) for some in groups for one in some[1:]], int).reshape(-1, 2)
    pairs = pairs[word[forms[pairs[:, 0]]] != word[forms[pairs[:, 1]]]]
    uninflected = names.are_uninflected([spelt[one] for one in pairs.ravel()]).reshape(-1, 2).sum(axis=1)
    pairs = pairs[np.argsort(-uninflected, kind="stable")]
    pairs = pairs[np.sort(np.unique(np.sort(word[forms[pairs]]), axis=0, return_index=True)[1])]
    token = np.flatnonzero(np.isin(word, word[forms[pairs]])[tokens.form])
    pos = commonest(word[tokens.form[token]], tags.pos[token], len(word))[word[forms[pairs]]]
    common = ~(pos == Pos.PROPN).any(axis=1) | np.array([spelt[one].islower() for one in pairs[:, 0]], bool)
    full, other = ([spelt[one] for one in side] for side in pairs[common].T)
    pos, rarer = pos[common], count[forms[pairs[common, 1]]]
    listed = are_common_words(names.text.language, full) & are_common_words(names.text.language, other)
    usual = {_change(a, b) for a, b in zip(full, other, strict=True) if min(len(a), len(b)) >= _UNMISTAKABLE}
    for at, (a, b, fit) in enumerate(zip(full, other, names.context_fit(full, other), strict=True)):
        letters = min(len(a), len(b))
        if _unaccented(a.lower()) == _unaccented(b.lower()):
            # Where accents tell words apart, those are often of one family: traite and traité.
            sure = (
                a[-1] == b[-1]
                and not listed[at]
                and letters >= (_SHORTEST + 1 if fit > _CLEAR_FIT else _UNMISTAKABLE)
            )
        else:
            # Dyspnoea follows diarrhoea, unless there are contexts enough to say otherwise.
            follows = letters >= _SHORTEST and _change(a, b) in usual and (fit > 0 or rarer[at] < _TELLING)
            alike = listed[at] and pos[at, 0] == pos[at, 1] and (follows or fit > _CLEAR_FIT)
            sure = letters >= _UNMISTAKABLE or alike
        if sure or letters >= _SHORTEST - 1:
            yield variant(a, b, sure=sure)


def variant(full: str, other: str, *, sure: bool) -> NameLink:
    doubt = Doubt.NONE if sure else Doubt.LOOKALIKE
    return NameLink(full, other, False, SURE if sure else 0.5, bool(sure), doubt)


def plainest(words: list[str], language: Language) -> list[str]:
    """A key that a word in small letters shares with its other spellings."""
    changes = language.spelling_variants
    changeable = re.compile("|".join(changes) or "$^")
    keys = (changeable.sub(lambda found: changes[found[0]], w) if len(w) >= _SHORTEST else w for w in words)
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
