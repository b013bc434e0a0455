"""Abbreviations that a text defines in brackets: "computed tomography (CT)" or "CT (computed tomography)".

The method is that of Schwartz and Hearst (2003), with a preference for long forms whose initials fit.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from rapidfuzz.fuzz import partial_ratio

from termloom_services.annotation import Text
from termloom_services.arrays.strings import regex_mask, strings, take_chunked
from termloom_services.languages.language import get_language

# A term that can be a short form: "ALL", not "all".
HAS_CAPITALS = r"^.+\p{Lu}|^\p{Lu}-?\pN"

# An opening bracket with a capital letter in the word before or after it.
_MAY_DEFINE = r"\p{Lu}[^\s(]* \(|\( ?[^\s()]*\p{Lu}[^\s()]* ?[),;]"
_BRACKET = re.compile(r"\( ?((?:\d,)*[^(),;:]{2,80}?) ?[),;]")
_SHORT = regex.compile(
    r"(?:\d,)*(?=[\w.&/-]*\p{Lu}[\w.&/-]*[\p{Lu}\d]|\w?\p{Ll}-?\p{Lu}|\d-?\p{Lu})\w[\w.&/-]{0,8}[\w.]"
)
_CLIPPED = regex.compile(r"\p{Lu}\p{Ll}{1,3}")
_CLAUSE_BREAK = re.compile(r"[()\[\];:\"“”„]")
_WORD = re.compile(r"(?<![\w'’])\w+")
_LONGEST_CLAUSE = 200  # Characters.
_SAME_FORM = 80  # Per cent.


@dataclass(frozen=True)
class AbbreviationPairs:
    """Short forms with their long forms."""

    short: pa.Array  # As it is spelt there.
    long: pa.Array


@dataclass(frozen=True)
class Abbreviations(AbbreviationPairs):
    """Every place where a text defines a short form, in the text's order."""

    sentence: np.ndarray
    short_start: np.ndarray  # Characters in the document. A form ends after its length.
    long_start: np.ndarray


def locate_abbreviations(text: Text, sentences: np.ndarray | None = None) -> Abbreviations:
    """In the numbered sentences; by default, in all."""
    tokens = text.tokens
    bracketed = np.flatnonzero(pc.match_substring(tokens.sentences, "(")) if sentences is None else sentences
    numbers = bracketed[regex_mask(take_chunked(tokens.sentences, bracketed), _MAY_DEFINE)]
    function_words = frozenset().union(*get_language(text.language).function_words.values())
    found = [
        (*definition, number)
        for number, sentence in zip(numbers, take_chunked(tokens.sentences, numbers).to_pylist(), strict=True)
        for definition in _definitions(sentence, function_words)
    ]
    short_start, long_start, sentence = np.array([one[2:] for one in found], np.int64).reshape(-1, 3).T
    origin = tokens.start[tokens.sentence_starts[sentence]]
    short, long = strings([one[0] for one in found]), strings([one[1] for one in found])
    return Abbreviations(short, long, sentence, origin + short_start, origin + long_start)


def find_abbreviations(text: Text) -> list[tuple[str, str]]:
    return distinct_pairs(locate_abbreviations(text))


def distinct_pairs(defined: Abbreviations) -> list[tuple[str, str]]:
    """Each distinct (short form, long form) in alphabetical order, less clipped words such as "Dox".

    Those may be ordinary words elsewhere.
    """
    pairs = zip(defined.short.to_pylist(), defined.long.to_pylist(), strict=True)
    return sorted({(short, " ".join(long.split())) for short, long in pairs if _SHORT.fullmatch(short)})


def _definitions(sentence: str, function_words: Collection[str]) -> Iterator[tuple[str, str, int, int]]:
    """Each short and long form, and where they start."""
    for bracket in _BRACKET.finditer(sentence):
        inside, before = bracket[1], sentence[max(0, bracket.start() - _LONGEST_CLAUSE) : bracket.start()]
        clause = _CLAUSE_BREAK.split(before)[-1]
        short = clause.removesuffix(" ").rpartition(" ")[2]
        spell_out = long_form if _SHORT.fullmatch(inside) else _clipped_from
        if long := spell_out(inside, clause, function_words):
            start = end = bracket.start() - len(before) + len(before.rstrip())
            for word in reversed(long.split()):  # The sentence may have more than a space between them.
                start = sentence.rindex(word, 0, start)
            yield inside, sentence[start:end], bracket.start(1), start
        elif _SHORT.fullmatch(short) and long_form(short, inside, function_words) == inside:
            yield short, inside, sentence.rindex(short, 0, bracket.start()), bracket.start(1)


def _clipped_from(short: str, before: str, function_words: Collection[str]) -> str | None:
    """Any short name fits some phrase by chance, so it must be cut from one word, or be initials."""
    long = long_form(short, before, function_words) if _CLIPPED.fullmatch(short) else None
    initials = "".join(word[0] for word in (long or "").lower().split())
    return long if len(initials) == 1 or initials == short.lower() else None


def ambiguous_short_forms(definitions: Iterable[tuple[str, str]]) -> set[str]:
    """The short forms, in lower case, whose long forms are more than spellings of one another."""
    first: dict[str, str] = {}
    lowered = ((short.lower(), long.lower()) for short, long in definitions)
    return {
        short for short, long in lowered if partial_ratio(first.setdefault(short, long), long) < _SAME_FORM
    }


def singular(short: str) -> str:
    return short[:-1] if short.endswith("s") and short[-2:-1].isupper() else short


def long_form(short: str, before: str, function_words: Collection[str] = ()) -> str | None:
    """The end of `before` that spells out `short`. It starts with none of the function words."""
    signs = "".join(filter(str.isalnum, singular(short).lower()))
    letters, words = "".join(filter(str.isalpha, signs)), before.split()
    trials = [(signs, min(len(signs) + 5, 2 * len(signs)))]
    if len(letters) > 1 and 0 < len(signs) - len(letters) <= 2:  # The digit of "CCl4" is not spelt out.
        trials.append((letters, len(letters)))
    for wanted, most_words in trials:
        long = _spelling_out(wanted, " ".join(words[-most_words:]), function_words)
        is_longer = len(long) >= len(short) + 3 and short.lower() not in re.split("[ -]", long.lower())
        if is_longer and any(letter in long.split()[-1].lower() for letter in wanted[-2:]):
            return long
    return None


def _spelling_out(letters: str, phrase: str, function_words: Collection[str]) -> str:
    """The shortest end of the phrase that has the letters as its initials, or failing that, in order."""
    words = list(_WORD.finditer(phrase))
    content = [word for word in words if word[0] not in function_words or phrase.startswith("-", word.end())]
    # "Tennessee Titans Tour (TTT)" is not "Titans Tour".
    for some in (words[-len(letters) :], content[-len(letters) :]):
        if "".join(word[0][0] for word in some).lower() == letters and some[0] in content:
            return phrase[some[0].start() :]
    for word in reversed(content):
        if word[0][0].lower() == letters[0]:
            rest = iter(phrase[word.start() :].lower())
            if all(letter in rest for letter in letters):
                return phrase[word.start() :]
    return ""
