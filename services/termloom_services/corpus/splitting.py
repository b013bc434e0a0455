"""Cuts text into words: runs of letters, runs of digits, signs, and characters of scripts without spaces."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import regex

from termloom_services.annotation import Tokens
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.keys import sequence_keys, string_keys
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import regex_mask, strings
from termloom_services.languages.scripts import UNSPACED

_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
# Tokenizers cut "don't" before its n. Chinese title marks are as optional as hyphens.
_WORD = regex.compile(
    rf"{_LETTER}+(?=n't)|{_LETTER}+|\d+|[^\s\p{{Pd}}\p{{Cf}}《》]\p{{M}}*", flags=regex.VERSION1
)
_MOST_JOINED = 16  # Tokens.


@dataclass(frozen=True)
class Joins:
    """Words that the tokenizer cut, as in "cannot". They are cut alike wherever else they stand."""

    hashes: np.ndarray  # uint64, sorted.
    pieces: pa.Array  # Parted by spaces.

    def split(self, phrases: Sequence[str]) -> tuple[list[str], np.ndarray]:
        pieces, offsets = _split_all(phrases)
        places = positions_in(self.hashes, string_keys(pieces))
        joined = np.flatnonzero(places >= 0)
        if not len(joined):
            return pieces, offsets
        cut = dict(zip(joined.tolist(), self.pieces.take(places[joined]).to_pylist(), strict=True))
        sizes = np.ones(len(pieces), np.int64)
        sizes[joined] = [spaced.count(" ") + 1 for spaced in cut.values()]
        pieces = [
            part
            for at, piece in enumerate(pieces)
            for part in (cut[at].split(" ") if at in cut else (piece,))
        ]
        return pieces, offsets_of(sizes)[offsets]


def fold(phrase: str) -> str:
    return unicodedata.normalize("NFKC", phrase.replace("’", "'")).replace("İ", "i").casefold()


def _split_all(phrases: Sequence[str]) -> tuple[list[str], np.ndarray]:
    pieces, offsets = list[str](), [0]
    for phrase in phrases:
        pieces += (phrase.lower(),) if phrase.isascii() and phrase.isalpha() else _WORD.findall(fold(phrase))
        offsets.append(len(pieces))
    return pieces, np.array(offsets)


def find_joins(tokens: Tokens) -> Joins:
    opens, closes = (
        regex_mask(tokens.forms, edge.format(r"[\pL\pM\pN]"))
        & ~regex_mask(tokens.forms, edge.format(f"[{UNSPACED}]"))
        for edge in ("^{}", "{}$")
    )
    glued = tokens.start[1:] == tokens.end[:-1]
    glued[tokens.sentence_starts[1:-1] - 1] = False
    left = np.flatnonzero(glued)
    left = left[closes[tokens.form[left]] & opens[tokens.form[left + 1]]]
    start, end = left[np.diff(left, prepend=-2) > 1], left[np.diff(left, append=len(glued) + 1) > 1] + 2
    start, end = (bound[end - start <= _MOST_JOINED] for bound in (start, end))
    _, distinct = np.unique(sequence_keys(tokens.form, start, end), return_index=True)
    cut = {}
    for first, last in zip(start[distinct], end[distinct], strict=True):
        forms = tokens.forms.take(tokens.form[first:last]).to_pylist()
        pieces = iter(_split_all(forms)[0])
        for word in _split_all(["".join(forms)])[0]:
            parts = [next(pieces, word)]
            while len("".join(parts)) < len(word):
                parts.append(next(pieces, word))
            if len(parts) > 1 and "".join(parts) == word:
                cut[word] = " ".join(parts)
    order = np.argsort(hashes := string_keys(cut))
    return Joins(hashes[order], strings(cut.values()).take(order))
