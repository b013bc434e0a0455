"""Abbreviations that the text defines in brackets, by the method of Schwartz and Hearst (2003)."""

import numpy as np
import pyarrow.compute as pc
import regex
from rapidfuzz.fuzz import partial_ratio

from termloom_services.annotation import Text
from termloom_services.arrays.strings import among, regex_mask
from termloom_services.corpus.matching import Matches
from termloom_services.languages.language import get_language
from termloom_services.results.thesaurus import Vocabulary
from termloom_services.vectors.sparse import count_pairs

_SHORT = r"(?=[\w.&/-]*\p{Lu}[\w.&/-]*[\p{Lu}\d]|\w?\p{Ll}\p{Lu}|\d-?\p{Lu})\w[\w.&/-]{0,8}[\w.]"
_SHORT_IN_BRACKETS = regex.compile(rf" \( ?({_SHORT}) ?[),;]")
_LONG_IN_BRACKETS = regex.compile(rf"(?<![\w.&/-])({_SHORT}) \( ?([^(),;:]{{4,80}}?) ?[),;]")
_CLAUSE = regex.compile(r"(?r)[^()\[\];:\"“”„]{1,200}$")
_SAME_FORM = 80  # Per cent.
_WORD_START = regex.compile(r"(?<![\w'’])\w")


def defined_abbreviations(text: Text) -> list[tuple[str, str]]:
    """(short form, long form)"""
    sentences = text.tokens.sentences.filter(~text.repeated)
    found = set()
    for sentence in sentences.filter(pc.match_substring(sentences, " (")).to_pylist():
        for match in _SHORT_IN_BRACKETS.finditer(sentence):
            clause = _CLAUSE.search(sentence, endpos=match.start())
            if clause and (long := long_form(match[1], clause[0])):
                found.add((match[1], long))
        for match in _LONG_IN_BRACKETS.finditer(sentence):
            if long_form(match[1], match[2]) == match[2]:
                found.add((match[1], match[2]))
    stop_words = get_language(text.language).stop_words
    return sorted(pair for pair in found if pair[1].split()[0] not in stop_words)


def abbreviation_rows(
    text: Text, words: Vocabulary, found: Matches, defined: list[tuple[str, str]]
) -> np.ndarray:
    """See `Lexicon.abbreviations`. A short form is the word with capitals: "AIDS", not "aid"."""
    rows = np.full((len(defined), 2), -1, np.int32)
    position, row = words.find([short for short, _ in defined], all_forms=True)
    capital = regex_mask(words.term.take(row), r"^.+\p{Lu}|^\p{Lu}-?\pN")
    rows[position[capital][::-1], 0] = row[capital][::-1]
    position, row = words.find([long for _, long in defined])
    rows[position[::-1], 1] = row[::-1]
    rows = np.unique(rows[(rows >= 0).all(axis=1) & (rows[:, 0] != rows[:, 1])], axis=0)
    found = found.take(np.isin(found.phrase, rows))
    document = text.tokens.document_of(text.tokens.sentence_of(found.start))
    counts = count_pairs(found.phrase, document, (len(words), len(text.documents)))
    explained = counts[rows[:, 0]].multiply(counts[rows[:, 1]].sign()).sum(axis=1)
    has_rival = among(pc.utf8_lower(words.term.take(rows[:, 0])), _defined_differently(defined))
    return np.column_stack([rows, explained, has_rival]).astype(np.int32)


def _defined_differently(defined: list[tuple[str, str]]) -> set[str]:
    """The short forms, in lower case, whose long forms are more than spellings of one another."""
    first: dict[str, str] = {}
    lowered = ((short.lower(), long.lower()) for short, long in defined)
    return {
        short for short, long in lowered if partial_ratio(first.setdefault(short, long), long) < _SAME_FORM
    }


def long_form(short: str, before: str) -> str | None:
    """The end of `before` that spells out `short`."""
    letters = [letter for letter in regex.sub(r"(?<=\p{Lu})s$", "", short).lower() if letter.isalnum()]
    words = before.split()[-min(len(letters) + 5, 2 * len(letters)) :]
    phrase = " ".join(words)
    starts = [match.start() for match in _WORD_START.finditer(phrase)]
    # Initials are the better evidence: "Tennessee Titans Tour (TTT)" is not "Titans Tour".
    initials = starts[-len(letters) :]
    if [phrase[start].lower() for start in initials] != letters:
        initials = [start for start in starts if _spells(letters, phrase[start:].lower())][-1:]
    long = phrase[initials[0] :] if initials else ""
    if len(long) < len(short) + 3 or short.lower() in regex.split(r"[\s-]", long.lower()):
        return None
    last = long.split()[-1].lower()
    return long if any(letter in last for letter in letters[-2:]) else None


def _spells(letters: list[str], phrase: str) -> bool:
    rest = iter(phrase)
    return phrase[0] == letters[0] and all(letter in rest for letter in letters)
