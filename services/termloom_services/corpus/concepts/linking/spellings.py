"""Links the spellings of one name: anemia and anaemia, email and e-mail."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.annotation import Pos
from termloom_services.arrays.groups import commonest
from termloom_services.arrays.strings import encode, regex_mask
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.links import Doubt, NameLink
from termloom_services.languages.language import Language

_SHORTEST = 5  # Letters. Shorter words are told apart by just such changes: four and for.
_UNMISTAKABLE = 8  # Two words of this length are hardly ever spelt alike by chance.
_SEPARATOR = r"[\s.'‐‑-]"


def word_spellings(names: Names) -> Iterator[NameLink]:
    """Of words of any part of speech. Names of people are left out: Walter is not Walther."""
    tokens, tags, word = names.text.tokens, names.text.tags, names.words.vocabulary.word
    common_word = r"^\pL\p{Ll}+$" if names.language.capitalises_nouns else r"^\p{Ll}+$"
    count = np.bincount(tokens.form, minlength=len(word))
    forms = np.flatnonzero(regex_mask(tokens.forms, common_word) & (count > 0))
    forms = forms[np.argsort(-count[forms], kind="stable")]
    spelt = tokens.forms.take(forms).to_pylist()
    families = _families(pa.array(plainest([one.lower() for one in spelt], names.language), pa.string()))
    pairs = np.array([(some[0], one) for some in families for one in some[1:]], int).reshape(-1, 2)
    pairs = pairs[word[forms[pairs[:, 0]]] != word[forms[pairs[:, 1]]]]
    uninflected = names.are_uninflected([spelt[one] for one in pairs.ravel()]).reshape(-1, 2).sum(axis=1)
    pairs = pairs[np.argsort(-uninflected, kind="stable")]
    pairs = pairs[np.sort(np.unique(np.sort(word[forms[pairs]]), axis=0, return_index=True)[1])]
    token = np.flatnonzero(np.isin(word, word[forms[pairs]])[tokens.form])
    pos = commonest(word[tokens.form[token]], tags.pos[token], len(word))[word[forms[pairs]]]
    full, other = ([spelt[one] for one in side] for side in pairs.T)
    listed = are_common_words(names.text.language, full) & are_common_words(names.text.language, other)
    for a, b, both_listed, tagged, fit in zip(
        full, other, listed, pos, names.context_fit(full, other), strict=True
    ):
        if Pos.PROPN in tagged and a.istitle():
            continue
        if _unaccented(a.lower()) == _unaccented(b.lower()):
            # Where accents tell words apart, those are often of one family: traite and traité.
            sure = a[-1] == b[-1] and not both_listed and (fit > 0 or len(a) > _SHORTEST + 1)
        else:
            sure = min(len(a), len(b)) >= _UNMISTAKABLE or (fit > 0 and tagged[0] == tagged[1])
        yield variant(a, b, sure=sure)


def joined_spellings(names: Names) -> Iterator[NameLink]:
    """Terms that are written as one word and as several."""
    terms = names.terms
    spelt = pa.concat_arrays([terms.term, terms.forms.flatten()])
    owner = np.append(np.arange(len(terms)), terms.forms.value_parent_indices())
    order = np.argsort(owner, kind="stable")
    order = order[regex_mask(spelt, r"^\pL[\pL\pN .'’-]{3,}[\pL\pN]$")[order]]
    spelt, owner = spelt.take(order), owner[order]
    lowered = pc.utf8_lower(spelt)
    found: dict[tuple[int, int], tuple[str, str]] = {}
    for family in _families(pc.replace_substring_regex(lowered, "[ .'’-]", "")):
        by_words: dict[tuple[str, ...], int] = {}
        for one in family:
            by_words.setdefault(engine_words(lowered[one].as_py()), one)
        first, *rest = by_words.values()
        for one in rest:
            pair = spelt[first].as_py(), spelt[one].as_py()
            key = min(owner[[first, one]]), max(owner[[first, one]])
            if _same_numbers(*pair) and len(pair[0]) < len(found.get(key, (pair[0] + " ",))[0]):
                found[key] = pair
    full, other = [a for a, _ in found.values()], [b for _, b in found.values()]
    function_words = frozenset().union(*names.language.function_words.values())
    for (a, b), ids, fit in zip(found.values(), found, names.context_fit(full, other), strict=True):
        if a[0].isupper() != b[0].isupper() and ids[0] != ids[1]:
            continue
        # "A part" is not "apart".
        if function_words.isdisjoint(set(a.lower().split()) ^ set(b.lower().split())):
            yield variant(a, b, sure=ids[0] == ids[1] or fit > 0 or min(len(a), len(b)) > _UNMISTAKABLE + 3)


def variant(full: str, other: str, *, sure: bool) -> NameLink:
    doubt = Doubt.NONE if sure else Doubt.LOOKALIKE
    return NameLink(full, other, False, 0.97 if sure else 0.5, bool(sure), doubt)


def engine_words(name: str) -> tuple[str, ...]:
    """The words that a search engine's standard tokenizer makes of it."""
    return tuple(re.findall(r"\w+(?:['’.]\w+)*", name))


def plainest(words: list[str], language: Language) -> list[str]:
    """A key that a word in small letters shares with its other spellings."""
    changes = language.spelling_variants
    changeable = re.compile("|".join(changes) or "$^")
    keys = (changeable.sub(lambda found: changes[found[0]], w) if len(w) >= _SHORTEST else w for w in words)
    # A language that writes "ä" as "ae" has no use for "a".
    return list(keys if language.joins_compounds else map(_unaccented, keys))


def _unaccented(word: str) -> str:
    return word if word.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def _same_numbers(one: str, other: str) -> bool:
    return re.findall(r"\d+", one) == re.findall(r"\d+", other)


def _families(keys: pa.Array) -> list[list[int]]:
    """The positions of each key that stands more than once."""
    number = encode(keys)[1]
    shared = np.flatnonzero(np.bincount(number)[number] > 1)
    families = defaultdict(list)
    for position, key in zip(shared.tolist(), number[shared].tolist(), strict=True):
        families[key].append(position)
    return list(families.values())
