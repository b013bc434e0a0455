"""Pairs of names that their spelling, or a definition in the text, shows to be one concept."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import regex

from termloom_services.parts import Part
from termloom_services.pieces import Piece, Pieces

SURE = 0.97  # The chance of a sure link.

_SIGN = r"[[\p{L}\p{M}\p{Nd}_]--[\p{Han}\p{Hiragana}]]"
_ENGINE_WORD = regex.compile(rf"(?V1)[\p{{Han}}\p{{Hiragana}}]|{_SIGN}+(?:['’.]{_SIGN}+)*")


class Doubt(IntEnum):
    """Why a pair of synonyms is kept out of a search engine's file."""

    NONE = 0
    UNLIKELY = auto()
    AMBIGUOUS = auto()
    RARE_SENSE = auto()
    UNEXPLAINED = auto()
    ORDINARY_WORD = auto()
    LOOSE_FIT = auto()
    LOOKALIKE = auto()
    IMPLIED = auto()

    @property
    def detail(self) -> str:
        return _DETAILS[self]

    @property
    def is_needless(self) -> bool:
        """An engine finds the one name by the other without a rule."""
        return self == Doubt.IMPLIED


_DETAILS = {
    Doubt.NONE: "The text leaves no doubt.",
    Doubt.UNLIKELY: "It is a guess that nobody has accepted.",
    Doubt.AMBIGUOUS: "The short form has another meaning in the corpus too.",
    Doubt.RARE_SENSE: "The corpus nearly always spells out the short form otherwise.",
    Doubt.UNEXPLAINED: "Too many documents use the short form with no sign of this meaning.",
    Doubt.ORDINARY_WORD: "In small letters, as a search engine sees it, the short form is another word.",
    Doubt.LOOSE_FIT: "The short form fits these words loosely, and nothing else confirms it.",
    Doubt.LOOKALIKE: "They are spelt alike, but their contexts do not show that they mean the same.",
    Doubt.IMPLIED: "The rule for one of their words already covers them.",
}


def engine_words(name: str) -> tuple[str, ...]:
    """What a search engine's standard tokenizer makes of a name, in small letters."""
    return tuple(_ENGINE_WORD.findall(name.lower()))


class NameLink(NamedTuple):
    """A row of `NameLinks`."""

    full: str
    other: str
    is_abbreviation: bool
    chance: float
    sure: bool
    doubt: Doubt


@dataclass(frozen=True)
class NameLinks:
    """A row a pair, in base forms."""

    full: pa.Array  # The long form, or the commoner spelling.
    other: pa.Array
    is_abbreviation: np.ndarray  # bool: `other` is one of `full`, and otherwise a spelling of it.
    chance: np.ndarray  # float32: that both name one concept.
    sure: np.ndarray  # bool: they do wherever this corpus has them, so sets and the glossary merge them.
    doubt: np.ndarray  # uint8: Doubt. A search engine lowercases, so it needs more than `sure`.

    def rows(self) -> list[NameLink]:
        columns = zip(*(column.tolist() for column in vars(self).values()), strict=True)
        return [NameLink._make((*row, Doubt(doubt))) for *row, doubt in columns]


STORED_LINKS = Piece("name links", NameLinks)
NAME_LINKS = Part("name_links", NameLinks, view=f"{__name__}:links_of")


def links_of(pieces: Pieces) -> NameLinks:
    return pieces.one(STORED_LINKS)
