"""The definitions of short forms in brackets, with each long form as the corpus usually writes it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from termloom_services.arrays.strings import take_chunked
from termloom_services.corpus.abbreviations import locate_abbreviations, singular
from termloom_services.corpus.concepts.linking.names import Names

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


def spelt_out(names: Names) -> list[SpeltOut]:
    found = list(_definitions(names))
    longs = names.usual_spellings([one.long for one in found])
    checked = []
    for one, long, is_term, is_cut in zip(
        found, longs, names.stand_alone(longs), names.are_cut_short(longs), strict=True
    ):
        is_piece = is_cut and not is_term and _letters_left(one.short, long) > 1
        fits = one.fits and not is_piece and (" " in long or _has_letters(one.short, long))
        checked.append(SpeltOut(one.short, long, one.document, fits, is_term))
    return checked


def _definitions(names: Names) -> Iterator[SpeltOut]:
    tokens, found = names.text.tokens, locate_abbreviations(names.text)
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
        long = _completed(short, " ".join(long.split()).rstrip(","), before, names.function_words)
        is_call = " " not in long and sentence[max(short_start, start) - 2] != " " and not long.islower()
        if not (is_call or is_quantity(short, long) or "_" in long):
            # In "CHECK (expression)" the brackets hold what follows, so only initials count.
            fits = _are_initials(short, long, names.function_words) if " " in long else short_start > start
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
