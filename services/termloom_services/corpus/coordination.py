"""Coordinated lists, such as "aspirin, heparin (5 mg) and the statins", found without a parse.

Things that are listed together are mostly of one kind: members of one set, and siblings rather than synonyms.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow.compute as pc

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import among, regex_mask
from termloom_services.corpus.matching import Matches
from termloom_services.languages.language import get_language

REACH = 12  # In longer lists, an item is paired with this many on either side.
_LONGEST_ASIDE = 8  # Tokens, with the brackets.
_LONGEST_GAP = _LONGEST_ASIDE + 4


class Separator(IntEnum):
    """What stands between two items. Of several, the highest counts."""

    NONE = 0
    COMMA = 1
    CONJUNCTION = 2


@dataclass(frozen=True)
class Lists:
    """The items of all lists, in the text's order."""

    items: Matches
    number: np.ndarray  # The list that each item is in.

    @property
    def size(self) -> np.ndarray:
        """The length of each item's list."""
        return np.bincount(self.number)[self.number]

    def pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of the positions of an item and a later one in its list, neighbours first."""
        for step in range(1, REACH + 1):
            first = np.flatnonzero(self.number[:-step] == self.number[step:])
            yield first, first + step


class Coordination:
    """Tells which spans of a text follow each other in a list."""

    def __init__(self, text: Text) -> None:
        self._tokens, pos, language = text.tokens, text.tags.pos, get_language(text.language)
        forms, form = pc.utf8_lower(text.tokens.forms), text.tokens.form
        self._separator = regex_mask(forms, "^[,;،]$").astype(np.uint8)[form]
        joins = among(forms, {"/", "、", "&", *language.conjunctions})[form] | (pos == Pos.CCONJ)
        for words in (phrase.split() for phrase in language.conjunctions if " " in phrase):  # "as well as"
            start = np.flatnonzero(among(forms, words[:1])[form])
            for step, word in enumerate(words[1:], 1):
                start = start[among(forms, [word])[form.take(start + step, mode="wrap")]]
            joins.put(start[:, None] + np.arange(len(words)), True, mode="wrap")
        self._separator[joins] = Separator.CONJUNCTION
        self._aside = self._asides()
        filler = (regex_mask(forms, '^["“”„«»《》]$') | among(forms, language.articles))[form] | (
            pos == Pos.DET
        )
        self._passed = np.append(filler | self._aside | (self._separator > 0), False)

    def following(self, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For items that end before these tokens: where a next item would start, and the Separator before it.

        Articles, quotation marks and short remarks in brackets are passed over.
        """
        token, separator = end.copy(), np.zeros(len(end), np.uint8)
        active = np.arange(len(end))
        for _ in range(_LONGEST_GAP):
            active = active[self._passed[token[active]]]
            separator[active] = np.maximum(separator[active], self._separator[token[active]])
            token[active] += 1
        separator[token == len(self._separator)] = Separator.NONE  # The text ends here.
        parted = np.flatnonzero(separator)
        first, last = (self._tokens.sentence_of(at[parted]) for at in (end - 1, token))
        separator[parted[first != last]] = Separator.NONE
        return token, separator

    def lists(self, spans: Matches) -> Lists:
        """The lists that consist of these spans, which are in order and do not overlap."""
        spans = spans.take(~self._aside[spans.start])
        start, between = self.following(spans.end[:-1])
        separator = np.zeros(len(spans), np.uint8)
        separator[1:] = between * (start >= spans.start[1:])
        number = np.cumsum(separator == Separator.NONE)
        size, joined = np.bincount(number), np.bincount(number, separator == Separator.CONJUNCTION) > 0
        # Two items with only a comma between them are seldom a list: "the president, James Monroe".
        listed = ((size > 2) | joined)[number]
        return Lists(spans.take(listed), number[listed])

    def _asides(self) -> np.ndarray:
        """The tokens of short remarks in brackets, unless those hold a list of their own."""
        forms, form = self._tokens.forms, self._tokens.form
        marks = np.flatnonzero(regex_mask(forms, "^[()（）]$")[form])
        opening = regex_mask(forms, "^[(（]$")[form[marks]]
        paired = opening[:-1] & ~opening[1:] & (np.diff(marks) < _LONGEST_ASIDE)
        owner, token = spread(marks[:-1][paired], marks[1:][paired] + 1)
        aside = np.zeros(len(form), bool)
        aside[token] = (np.bincount(owner, self._separator[token]) == 0)[owner]
        return aside
