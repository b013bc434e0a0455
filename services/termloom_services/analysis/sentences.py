"""Sentence boundaries from punctuation and spelling. A document's never depend on other documents."""

from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from termloom_services.analysis.tokens import UngroupedTokens
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.strings import among, compact, regex_mask, strings, unify
from termloom_services.languages.language import Language
from termloom_services.languages.scripts import UNSPACED

LONGEST_SENTENCE = 200

_FULL_WIDTH_STOP = "^[。！？｡]+$"
_STOP = "^[.!?…。！？｡؟۔।॥։።፧။។‼⁇⁈⁉]+$"
_PAUSES = ("^[;；؛:：]$", "^[,，、،–—]$")


def find_sentences(words: UngroupedTokens, language: Language, abbreviations: Collection[str]) -> np.ndarray:
    """Whether each word opens a sentence. The `abbreviations` lack their full stop."""
    forms, form = words.forms, words.form
    opens = words.opens_line.copy()
    stop = regex_mask(forms, _STOP)
    last = np.flatnonzero((stop | regex_mask(forms, r"[\pL\pN]\.$"))[form])
    glued = words.glued
    following = _after_closers(words, last, stop, glued)
    last, following = last[following < len(form)], following[following < len(form)]
    mark, next_word, last_word = form[last], form[following], form[np.maximum(last - 1, 0)]

    lower = pc.utf8_lower(forms)
    capital, small = regex_mask(forms, r"^\p{Lu}"), regex_mask(forms, r"^\p{Ll}")
    usual_opener = (capital & among(lower, language.stop_words) & ~regex_mask(forms, r"^\p{Lu}.*\p{Lu}"))[
        next_word
    ]
    abbreviation = among(forms, abbreviations)
    abbreviation |= regex_mask(forms, r"^([\p{Lu}\p{Ll}]|\pL{1,2}(\.\pL{1,2})+)$")
    unspaced_script = regex_mask(forms, f"^[{UNSPACED}]")
    never_last = among(lower, [f"{word}." for word in language.never_last])
    full_stop = among(forms, ["."])[mark]
    # A short word before a full stop may be an abbreviation that no list has, as in "No. 5".
    long_word = regex_mask(forms, r"^.{5}|^[^\pL]+$")[last_word] & ~abbreviation[last_word]

    # The first case that fits says whether the sentence ends.
    cases = [
        (regex_mask(forms, _FULL_WIDTH_STOP)[mark], True),
        (regex_mask(forms, "^[!?]+$")[mark] & unspaced_script[next_word], True),
        (glued[following] | regex_mask(forms, "^[,;:，،]")[next_word] | never_last[mark], False),
        (
            regex_mask(forms, r"\pN\.$")[mark] & regex_mask(forms, r"^\p{Lo}")[next_word],
            True,
        ),  # No capitals here.
        (~stop[mark] | (full_stop & abbreviation[last_word]), usual_opener),
        (small[next_word], full_stop & (following == last + 1) & long_word),
        (
            full_stop & regex_mask(forms, r"^\pN")[next_word],
            long_word | regex_mask(forms, r"^\p{Ll}{4}|^\p{Lu}{2}")[last_word],
        ),
    ]
    ends = np.select([fits for fits, _ in cases], [verdict for _, verdict in cases], True)
    opens[following[ends]] = True
    return cut_long_sentences(words, _join_wordless(words, opens))


def detach_final_stops(words: UngroupedTokens, opens: np.ndarray) -> tuple[UngroupedTokens, np.ndarray]:
    """A letter or number that ends a sentence, as in "hepatitis B.", is no initial or ordinal."""
    last = np.flatnonzero(~after(~opens) & regex_mask(words.forms, r"^(\pL|.*\pN)\.$")[words.form])
    bare = pc.utf8_rtrim(words.forms.take(words.form[last]), ".")
    forms, (of_form, of_bare, of_stop) = unify([words.forms, bare, strings(["."])])
    form, end = of_form[words.form], words.end.copy()
    form[last], end[last] = of_bare, end[last] - 1
    detached = UngroupedTokens(
        *compact(forms, np.insert(form, last + 1, of_stop[0])),
        start=np.insert(words.start, last + 1, end[last]),
        end=np.insert(end, last + 1, end[last] + 1),
        opens_line=np.insert(words.opens_line, last + 1, False),
    )
    return detached, np.insert(opens, last + 1, False)


def cut_long_sentences(words: UngroupedTokens, opens: np.ndarray) -> np.ndarray:
    """Cuts runs without a sentence end into pieces, after the strongest pause in reach."""
    opens = opens.copy()
    bounds = np.append(np.flatnonzero(opens), len(opens))
    if not len(long := np.flatnonzero(np.diff(bounds) > LONGEST_SENTENCE)):
        return opens
    strength = np.select([regex_mask(words.forms, pause) for pause in _PAUSES], [2, 1], 0)
    for sentence in long:
        start, end = bounds[sentence : sentence + 2]
        while end - start > LONGEST_SENTENCE:
            reach = np.arange(start + LONGEST_SENTENCE, start + LONGEST_SENTENCE // 4, -1)
            spaced = words.start[reach] > words.end[reach - 1]
            start = reach[np.argmax(2 * strength[words.form[reach - 1]] + spaced)]
            opens[start] = True
    return opens


def _after_closers(
    words: UngroupedTokens, last: np.ndarray, stop: np.ndarray, glued: np.ndarray
) -> np.ndarray:
    """The first word after each of `last` that is no further stop, closing bracket or closing quote."""
    forms, form = words.forms, words.form
    straight = among(forms, ['"'])[form]
    seen = np.cumsum(straight)
    seen_before_line = np.maximum.accumulate(np.where(words.opens_line, seen - straight, 0))
    closes = (stop | regex_mask(forms, r"^(\p{Pe}|”|'')$"))[form]
    closes |= straight & ((seen - seen_before_line) % 2 == 0)
    after_wide = before(regex_mask(forms, _FULL_WIDTH_STOP)[form])
    closes |= glued & regex_mask(forms, "^[\"'’»«›‹]+$")[form]
    closes |= glued & ~after_wide & among(forms, ["“", "‘"])[form]
    closes |= among(forms, ["»"])[form] & ~after(glued)
    others = np.append(np.flatnonzero(~closes | words.opens_line), len(form))
    return others[np.searchsorted(others, last, side="right")]


def _join_wordless(words: UngroupedTokens, opens: np.ndarray) -> np.ndarray:
    """Stray marks join the sentence before them, and a list item's number the one after it."""
    first = np.flatnonzero(opens)
    if len(first):
        has_word = np.logical_or.reduceat(regex_mask(words.forms, r"\pL")[words.form], first)
        label = ~has_word & words.opens_line[first]
        opens[first[~has_word | before(label)]] = False
    return opens | words.opens_line
