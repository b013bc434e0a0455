"""Cuts text into words: runs of letters, runs of digits, single signs, and characters of unspaced scripts.

A corpus and the phrases that are looked for in it are cut by this one function, from their characters. So
no match depends on an analyzer's tokens.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from termloom_services.arrays.masks import after, before, runs, trimmed
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import encode, substrings
from termloom_services.languages.scripts import UNSPACED
from termloom_shared.spelling import INVISIBLE, normalize


class Gap(IntEnum):
    """What parts a word from the one before it."""

    OPEN = 0  # A match may begin, end or go on here.
    HYPHEN = 1  # Likewise, and the two may also be written as one: e-mail.
    BOUND = 2  # No match begins or ends here: CO|2, C|#, R|&|D, example|.|net.
    BREAK = 3  # No match goes on here.
    DOUBTFUL_BREAK = 4  # A sentence seemed to end here, but a name may go on: Yahoo!|Japan.


@dataclass(frozen=True)
class SplitTexts:
    """Arrays have a value for each word. Offsets count in the texts joined by line breaks."""

    spellings: pa.Array  # As written, but with one apostrophe and nothing invisible.
    spelling: np.ndarray
    start: np.ndarray
    end: np.ndarray
    gap: np.ndarray  # uint8: Gap.
    before_hyphen: np.ndarray  # bool
    firsts: np.ndarray  # Each text's first word, then the number of words.
    origins: np.ndarray  # Each text's first character.


_CAPITAL, _SMALL, _CASELESS, _DIGIT, _RAISED, _SPACE, _HYPHEN, _EN_DASH = (1 << bit for bit in range(8))
_APOSTROPHE, _PLUS, _DOT, _COMMA, _JOINER, _SIGN, _ACCENT, _INVISIBLE = (1 << bit for bit in range(8, 16))
_LETTER = _CAPITAL | _SMALL | _CASELESS
_ALPHANUMERIC = _LETTER | _DIGIT | _RAISED
_APOSTROPHES = "['‛ʻʹʽ՚ꞌ]"
_INVISIBLES = f"[{INVISIBLE}\u034f\u180e\u2061-\u2064\ufe00-\ufe0f]"
_KIND_OF_SIGN = {"'": _APOSTROPHE, "-": _HYPHEN, ".": _DOT, ",": _COMMA, ":": _COMMA}
_KIND_OF_SIGN |= dict.fromkeys("+#♯", _PLUS) | dict.fromkeys("&_@", _JOINER)
# The first that fits. Chinese title marks are as optional as spaces.
_KIND_OF_OTHER = {
    _INVISIBLES: _INVISIBLE,
    _APOSTROPHES: _APOSTROPHE,
    r"[\s\p{Cc}《》]": _SPACE,
    r"\p{M}": _ACCENT,
    f"[{UNSPACED}ー]": _SIGN,
    r"[\p{Lu}\p{Lt}]": _CAPITAL,
    r"[\p{Ll}ªºʰ-ʸ]": _SMALL,
    r"\p{L}": _CASELESS,
    r"[\d₀-₉]": _DIGIT,
    "[⁰¹²³⁴-⁹]": _RAISED,
    "[־᐀゠]": _HYPHEN,
    ".": _SIGN,
}
_FIRST_FIT = regex.compile("|".join(f"({pattern})" for pattern in _KIND_OF_OTHER))
_kinds = np.zeros(sys.maxunicode + 1, np.uint16)  # By code point, filled in as characters are met.
_kinds[[ord("–"), ord("⁻")]] = _EN_DASH, _PLUS  # These two are no hyphens, though they are folded to one.

_LONGEST_SYMBOL = 2  # Letters, as in km or Na.


def split_words(texts: Sequence[str], *, suffix_apostrophe: bool = False) -> SplitTexts:
    """With `suffix_apostrophe`, what an apostrophe adds to a word is an ending, and is left out."""
    joined = "\n".join([*texts, "\n"])
    codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    every_kind = _kinds_in_context(codes)
    # The rules look past accents and invisible characters, which belong to the word that they are in.
    at = np.flatnonzero(every_kind < _ACCENT)
    kind = every_kind[at]
    run = np.where(kind & _CAPITAL, np.uint16(_SMALL), kind & _ALPHANUMERIC)
    in_word = (kind & (_SPACE | _HYPHEN | _EN_DASH) == 0) | _dashes_and_minus_signs(kind)
    start, end = runs(in_word, (run == 0) | (run != before(run)))

    glued, first = start == before(end), kind[start]
    left_out = glued & _footnotes(kind, codes[at[start]], start, end)
    if suffix_apostrophe:
        apostrophe = glued & (first == _APOSTROPHE) & before(first & _ALPHANUMERIC > 0)
        ending = glued & (first & _LETTER > 0) & before(apostrophe)
        left_out |= ending | after(ending)
    start, end = start[~left_out], end[~left_out]

    gap = _gaps(kind, codes[at[start]], start, end)
    before_hyphen = kind[end] == _HYPHEN
    visible = every_kind != _INVISIBLE
    start, end = trimmed(at[start], at[end], visible, visible)
    origins = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    firsts = np.searchsorted(start, origins)
    gap[firsts[firsts < len(gap)]] = Gap.BREAK
    spellings, spelling = encode(substrings(joined, start, end))
    for pattern, replacement in (("^\xad$", "-"), (_INVISIBLES, ""), (_APOSTROPHES, "'")):
        spellings = pc.replace_substring_regex(spellings, pattern, replacement)
    return SplitTexts(spellings, spelling, start, end, gap, before_hyphen, firsts, origins[:-1])


def _kinds_in_context(codes: np.ndarray) -> np.ndarray:
    kinds = _kinds_of(codes)
    soft = np.flatnonzero(codes == 0xAD)
    kinds[soft[kinds[soft + 1] == _SPACE]] = _HYPHEN  # It shows where a line was wrapped.
    sign = np.flatnonzero(kinds == _RAISED) + 1  # ¹,² and ¹⁻³ are one reference.
    kinds[sign[(kinds[sign] & (_ALPHANUMERIC | _SPACE) == 0) & (kinds[sign + 1] == _RAISED)]] = _RAISED
    return kinds


def _footnotes(kind: np.ndarray, initial: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The raised digits in warfarin² and MS¹², but not in km², Sr⁹⁰ or CO²."""
    previous, letters = before(kind[end - 1]), before(end - start)
    letters += (previous == _CAPITAL) & ((initial != ord("²")) | (end - start > 1))
    return (kind[start] == _RAISED) & (previous & _LETTER > 0) & (letters > _LONGEST_SYMBOL)


def _kinds_of(codes: np.ndarray) -> np.ndarray:
    kinds = _kinds[codes]
    if kinds.all():
        return kinds
    for code in np.unique(codes[kinds == 0]).tolist():
        fit = _FIRST_FIT.match(character := chr(code))
        other = list(_KIND_OF_OTHER.values())[fit.lastindex - 1]
        _kinds[code] = _KIND_OF_SIGN.get(normalize(character), other)
    return _kinds[codes]


def _dashes_and_minus_signs(kind: np.ndarray) -> np.ndarray:
    """The strokes that count as words, as in "liver--failure" and "CD4-". Other hyphens count as spaces."""
    counted = np.zeros(len(kind), bool)
    at = np.flatnonzero(kind & (_HYPHEN | _EN_DASH))
    earlier, left, right = kind[at - 2], kind[at - 1], kind[at + 1]
    dash = ((left | right) & _HYPHEN > 0) | ((kind[at] == _EN_DASH) & ((left | right) & _SPACE > 0))
    after_symbol = (left & (_CAPITAL | _DIGIT | _RAISED) > 0) | ((left == _SMALL) & (earlier == _CAPITAL))
    counted[at] = dash | (after_symbol & (right & _ALPHANUMERIC == 0))
    return counted


def _gaps(kind: np.ndarray, initial: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    first, last, glued = kind[start], kind[end - 1], start == before(end)
    previous, solid = before(last), first & _ALPHANUMERIC > 0
    after_solid, before_solid = glued & before(solid), after(glued & solid)
    between_digits = (previous == _DIGIT) & (after(first) == _DIGIT)

    # These are full stops: "came.US", "came.12", "HIV.The", "J.Smith", "HIV.¹²".
    stop = (previous == _SMALL) & after(first & (_CAPITAL | _DIGIT) > 0)
    stop |= after(((first == _CAPITAL) & (last == _SMALL)) | (first == _RAISED))
    inner = (first == _JOINER) | ((first == _DOT) & ~stop)
    inner |= (first == _COMMA) & between_digits  # 1,000 and 15:38
    inner |= (first == _APOSTROPHE) & after((initial == ord("t")) & (end - start == 1))  # "Don't" is no Don.
    inner &= after_solid & before_solid
    leading = (first == _DOT) & ~glued & before_solid & ~after(first == _RAISED)  # .NET
    spelt_out = (previous == _SMALL) | before((last & _LETTER > 0) & (end - start > _LONGEST_SYMBOL))
    adds_up = before_solid & (spelt_out | between_digits)  # cocaine+heroin, ADR+LOS, 5+3
    trailing = (first == _PLUS) & ~adds_up & (after_solid | (glued & (previous == _PLUS)))
    apart = (first == _RAISED) & (previous == _DIGIT)
    apart |= (first == _CASELESS) != (previous == _CASELESS)  # Another script: Boston에서.
    bound = (solid & after_solid & ~apart) | inner | trailing
    bound |= before(inner | leading)

    # Spaces may follow, where a line was wrapped.
    hyphen = (kind[before(end)] == _HYPHEN) & ~glued
    hyphen &= (previous & _LETTER > 0) & (first & _LETTER > 0)
    return bound * np.uint8(Gap.BOUND) + hyphen * np.uint8(Gap.HYPHEN)
