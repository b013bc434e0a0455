"""The definitions of short forms in brackets, with each long form as the corpus usually writes it."""

import re
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from termloom_services.annotation import Text
from termloom_services.arrays.strings import take_chunked
from termloom_services.corpus.abbreviations import Abbreviations, singular
from termloom_services.corpus.concepts.linking.names import Names, function_words_of
from termloom_services.languages.language import get_language

_LOCANTS = re.compile(r"(?<![\w-])(?:\d+'?,)*\d+'?-$")  # The "3,4-" of a chemical's name.
_LAST_WORD = re.compile(r"(?<!\S)[^\W\d_][\w-]+ $")
_WORD = re.compile(r"[^\W_]+")
_LOOK_BACK = 40  # Characters.


class SpeltOut(NamedTuple):
    """One place where a short form is defined."""

    short: str
    long: str
    document: int
    fits: bool  # The short form's letters leave little room for chance.
    is_term: bool = True


def spelt_out(names: Names, found: list[SpeltOut]) -> list[SpeltOut]:
    """The `definitions`, checked against the whole corpus."""
    written = sorted({one.long for one in found})
    longs = names.usual_spellings(written)
    usual, is_term = (
        dict(zip(written, longs, strict=True)),
        dict(zip(longs, names.stand_alone(longs), strict=True)),
    )
    pairs = {(one.short, usual[one.long]) for one in found if one.fits}
    loose = sorted(
        (short, long) for short, long in pairs if not is_term[long] and _letters_left(short, long) > 1
    )
    pairs -= set(compress(loose, names.are_cut_short([long for _, long in loose])))
    fitting = {(short, long) for short, long in pairs if " " in long or _has_letters(short, long)}
    return [
        SpeltOut(one.short, long, one.document, one.fits and (one.short, long) in fitting, is_term[long])
        for one in found
        for long in [usual[one.long]]
    ]


def definitions(text: Text, found: Abbreviations) -> Iterator[SpeltOut]:
    """With each long form as it is written there."""
    tokens, function_words = text.tokens, function_words_of(get_language(text.language))
    origin = tokens.start[tokens.sentence_starts[found.sentence]]
    columns = (
        found.short,
        found.long,
        take_chunked(tokens.sentences, found.sentence),
        found.short_start - origin,
        found.long_start - origin,
        tokens.document_of(found.sentence),
    )
    for short, long, sentence, short_start, start, document in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        before = sentence[max(0, start - _LOOK_BACK) : start]
        long = _completed(short, " ".join(long.split()).rstrip(","), before, function_words)
        is_call = " " not in long and sentence[max(short_start, start) - 2] != " " and not long.islower()
        if not (is_call or is_quantity(short, long) or "_" in long):
            # In "CHECK (expression)" the brackets hold what follows, so only initials count.
            fits = _are_initials(short, long, function_words) if " " in long else short_start > start
            yield SpeltOut(short, long, document, fits)


def _completed(short: str, long: str, before: str, function_words: frozenset[str]) -> str:
    """The shortest fit for UUID is "unique identifier", and for MDMA it lacks the "3,4-"."""
    if locants := _LOCANTS.search(before):
        return locants[0] + long
    word = _LAST_WORD.search(before)
    if not word or word[0].strip().lower() in function_words or not long[0].isalpha():
        return long
    is_alike = word[0][0].lower() == long[0].lower() == short[1].lower()
    return word[0] + long if is_alike and _are_initials(short, word[0] + long, function_words) else long


def is_quantity(short: str, long: str) -> bool:
    """As in "2 megabytes (2MB)" or "90/hypertension (90/HTN)"."""
    number = re.match(r"\d+", short)
    return number is not None and (number[0] not in long or bool(re.match(r"\d+[ /]", long)))


def _letters_left(short: str, long: str) -> int:
    """Those of the short form that are no word's initial."""
    letters = list(filter(str.isalpha, singular(short).lower()))
    return len(letters) - LCSseq.similarity([word[0] for word in _WORD.findall(long.lower())], letters)


def _has_letters(short: str, word: str) -> bool:
    """Without its ending: IAS is not short for "internationales". STD66 is one "standard" of many."""
    if (serial := re.search(r"\d\d+$", short)) and serial[0] not in word:
        return False
    letters = "".join(filter(str.isalpha, singular(short).lower()))
    return LCSseq.similarity(letters, word.lower()) == len(letters)


def _are_initials(short: str, long: str, function_words: frozenset[str]) -> bool:
    """The short form has the initial of each word that carries meaning, or at least of three in four."""
    letters = singular(short).lower()
    words = [
        word for word in _WORD.findall(long.lower()) if word not in function_words and word[1:].isalpha()
    ]
    return 4 * LCSseq.similarity([word[0] for word in words], letters) >= 3 * len(words)
