"""Finds a language's cue words and phrases, such as "also called", among a text's tokens."""

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow.compute as pc

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.strings import among, encode, positions, regex_mask
from termloom_services.corpus.matching import Matches

MARGIN = 16  # Arrays over tokens end in this much nothing, so that looking around needs no bounds.
COMMAS = (",", "、", "،", "，")
QUOTES = ('"', "“", "”", "„", "«", "»", "‘", "’", "《", "》")


def padded(values: np.ndarray, nothing: int) -> np.ndarray:
    return np.concatenate([values, np.full(MARGIN, nothing, values.dtype)])


def following(mask: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """The first marked token from each one on, or else the mask's last."""
    marked = np.append(np.flatnonzero(mask), len(mask) - 1)
    return marked[np.searchsorted(marked, tokens)]


class Cues:
    """A text's tokens in lower case. Unlike the matcher it tells inflections apart: "is" from "was"."""

    def __init__(self, text: Text) -> None:
        self._tokens = text.tokens
        self.spellings, lower = encode(pc.utf8_lower(text.tokens.forms))
        self.spelling = padded(lower[text.tokens.form], -1)
        self.pos = padded(text.tags.pos, Pos.PUNCT)
        self.sentence = padded(text.tokens.per_token(np.arange(len(text.repeated), dtype=np.int32)), -1)

    def among(self, words: Iterable[str], tokens: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Whether each of the tokens is one of the words."""
        return np.append(among(self.spellings, words), False)[self.spelling[tokens]]

    def fit(self, pattern: str, tokens: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.append(regex_mask(self.spellings, pattern), False)[self.spelling[tokens]]

    def is_small(self, tokens: np.ndarray) -> np.ndarray:
        """Whether each starts with a small letter."""
        return regex_mask(self._tokens.forms, r"^\p{Ll}")[self._tokens.form.take(tokens, mode="clip")]

    def past(self, words: Collection[str], tokens: np.ndarray, step: int = 1) -> np.ndarray:
        """The tokens, moved on over up to two of the words."""
        for _ in range(2):
            tokens = tokens + step * self.among(words, tokens)
        return tokens

    def find(self, cues: Iterable[str]) -> Matches:
        """Every occurrence within a sentence. A cue has a space between its tokens."""
        split = [cue.split() for cue in cues]
        words = [word for cue in split for word in cue]
        spelling_of = dict(zip(words, positions(words, self.spellings).tolist(), strict=True))
        openers = np.flatnonzero(self.among(cue[0] for cue in split))
        opening, found = self.spelling[openers], []
        for number, cue in enumerate(split):
            first, *others = wanted = [spelling_of[word] for word in cue]
            if min(wanted) >= 0:
                at = openers[opening == first]
                for step, other in enumerate(others, 1):
                    at = at[
                        (self.spelling[at + step] == other) & (self.sentence[at + step] == self.sentence[at])
                    ]
                found.append(Matches(np.full(len(at), number), at, at + len(cue)))
        return Matches.joined(found)
