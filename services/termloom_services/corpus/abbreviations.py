"""Abbreviations that a text defines in brackets: "computed tomography (CT)" or "CT (computed tomography)".

The method is that of Schwartz and Hearst (2003), with a preference for long forms whose initials fit.
"""

import re
from collections.abc import Collection, Iterable

import pyarrow.compute as pc
import regex
from rapidfuzz.fuzz import partial_ratio

from termloom_services.annotation import Text
from termloom_services.languages.language import get_language

# A term that can be a short form: "ALL", not "all".
HAS_CAPITALS = r"^.+\p{Lu}|^\p{Lu}-?\pN"

# An opening bracket with a capital letter in the word before or after it.
_MAY_DEFINE = r"\p{Lu}[^\s(]* \(|\( ?[^\s()]*\p{Lu}[^\s()]* ?[),;]"
_BRACKET = re.compile(r"\( ?((?:\d,)*[^(),;:]{2,80}?) ?[),;]")
_SHORT = regex.compile(
    r"(?:\d,)*(?=[\w.&/-]*\p{Lu}[\w.&/-]*[\p{Lu}\d]|\w?\p{Ll}-?\p{Lu}|\d-?\p{Lu})\w[\w.&/-]{0,8}[\w.]"
)
_CLAUSE_BREAK = re.compile(r"[()\[\];:\"“”„]")
_WORD = re.compile(r"(?<![\w'’])\w+")
_LONGEST_CLAUSE = 200  # Characters.
_SAME_FORM = 80  # Per cent.


def find_abbreviations(text: Text) -> list[tuple[str, str]]:
    """Each distinct (short form, long form), as the text spells it, in alphabetical order."""
    sentences = text.tokens.sentences.filter(pc.match_substring(text.tokens.sentences, "("))
    function_words = frozenset().union(*get_language(text.language).function_words.values())
    found = set()
    for sentence in sentences.filter(pc.match_substring_regex(sentences, _MAY_DEFINE)).to_pylist():
        for bracket in _BRACKET.finditer(sentence):
            inside, before = bracket[1], sentence[max(0, bracket.start() - _LONGEST_CLAUSE) : bracket.start()]
            clause = _CLAUSE_BREAK.split(before)[-1]
            short = clause.removesuffix(" ").rpartition(" ")[2]
            if _SHORT.fullmatch(inside) and (long := long_form(inside, clause, function_words)):
                found.add((inside, long))
            elif _SHORT.fullmatch(short) and long_form(short, inside, function_words) == inside:
                found.add((short, inside))
    return sorted(found)


def ambiguous_short_forms(definitions: Iterable[tuple[str, str]]) -> set[str]:
    """The short forms, in lower case, whose long forms are more than spellings of one another."""
    first: dict[str, str] = {}
    lowered = ((short.lower(), long.lower()) for short, long in definitions)
    return {
        short for short, long in lowered if partial_ratio(first.setdefault(short, long), long) < _SAME_FORM
    }


def long_form(short: str, before: str, function_words: Collection[str] = ()) -> str | None:
    """The end of `before` that spells out `short`. It starts with none of the function words."""
    singular = short[:-1] if short[-1] == "s" and short[-2].isupper() else short
    signs = "".join(filter(str.isalnum, singular.lower()))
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
