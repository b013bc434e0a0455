"""The corpus as a stream of words, which is what phrases are compared by.

Case, inflection, hyphens and the analyzer's token boundaries leave no trace in the stream, so "5-HT",
"5 - ht" and "5HT" are the same two words.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from rapidfuzz.distance import Prefix

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.groups import grouped, positions_in
from termloom_services.arrays.keys import sequence_keys, string_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.splitting import Joins, find_joins
from termloom_services.parts import TEXT, Part
from termloom_shared.plain import Progress, no_progress

FUNCTION_POS = (Pos.ADP, Pos.AUX, Pos.CCONJ, Pos.DET, Pos.PART, Pos.PRON, Pos.SCONJ)

_NOUN_VOTES = 5  # "Building" stays apart from "build" even where it is mostly a verb.
_ENDINGS = 8


@dataclass(frozen=True)
class Words:
    spellings: np.ndarray  # uint64, sorted: hashes of the folded spellings. A word's id is its base's place.
    base: np.ndarray  # int32 a spelling: its word.
    endings: list[list[str]]  # The corpus's commonest [inflected, base] endings, for spellings that it lacks.
    joins: Joins
    stream: np.ndarray  # int32: the corpus's words in order.
    token: np.ndarray  # int32 a place in the stream: its token.
    places: np.ndarray  # int32: places in the stream, grouped by word.
    offsets: np.ndarray  # int64: each word's start in `places`, then the total.

    def read(self, phrases: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The phrases' words (-1: not in the corpus), and each phrase's offset in them."""
        pieces, offsets = self.joins.split(phrases)
        found = positions_in(self.spellings, string_keys(pieces))
        for missing in np.flatnonzero(found < 0):
            guesses = positions_in(self.spellings, string_keys(self._inflections(pieces[missing])))
            found[missing] = next((guess for guess in guesses if guess >= 0), -1)
        words = np.full(len(found), -1, np.int32)
        words[found >= 0] = self.base[found[found >= 0]]
        return words, offsets

    def keys(self, phrases: Sequence[str]) -> np.ndarray:
        """A number that a phrase shares with its variants; 0 if the corpus lacks one of its words."""
        words, offsets = self.read(phrases)
        keys = sequence_keys(words, offsets[:-1], offsets[1:])
        keys[np.searchsorted(offsets, np.flatnonzero(words < 0), side="right") - 1] = 0
        return keys

    def places_of(self, tokens: np.ndarray) -> np.ndarray:
        """Where tokens start in the stream."""
        return np.searchsorted(self.token, tokens.astype(np.int32))

    def _inflections(self, piece: str) -> list[str]:
        swaps = chain(self.endings, (reversed(pair) for pair in self.endings))
        return [
            piece.removesuffix(old) + new
            for old, new in swaps
            if piece.endswith(old) and len(piece) - len(old) >= 4
        ]


WORDS = Part("words", Words, "termloom_services.corpus.words:index_words", (TEXT,))


def index_words(text: Text, *, like: Words | None = None, progress: Progress = no_progress) -> Words:
    """`like` lends a larger corpus's knowledge of inflection to a short text."""
    joins = find_joins(text.tokens)
    form_pieces, form_offsets = joins.split(text.tokens.forms.to_pylist())
    progress(1, 4)
    lemma_pieces, lemma_offsets = joins.split(text.tags.lemmas.to_pylist())
    pieces = form_pieces + lemma_pieces
    inherited = like.spellings if like else np.zeros(0, np.uint64)
    spellings, first, spelling = np.unique(
        np.concatenate([string_keys(pieces), inherited]), return_index=True, return_inverse=True
    )
    progress(2, 4)
    of_forms, of_lemmas, of_like = np.split(spelling.astype(np.int32), [len(form_pieces), len(pieces)])
    base = _bases(text, (of_forms, form_offsets), (of_lemmas, lemma_offsets), len(spellings))
    if like:
        base[of_like] = of_like[like.base]
        endings = like.endings
    else:
        inflected = np.flatnonzero(base != np.arange(len(base)))
        endings = _endings([(pieces[first[one]], pieces[first[base[one]]]) for one in inflected])
        unknown = np.bincount(text.tokens.form[text.tags.pos == Pos.UNKNOWN], minlength=len(form_offsets) - 1)
        last = form_offsets[1:][(unknown > 0) & (np.diff(form_offsets) > 0)] - 1
        unlisted = np.setdiff1d(of_forms[last], np.concatenate([inflected, base[inflected]]))
        for old, new in endings[:1]:  # A dictionary lacks most of a domain's words.
            regular = [one for one in unlisted if len(word := pieces[first[one]]) > 5 and word.endswith(old)]
            stems = positions_in(
                spellings, string_keys([pieces[first[one]].removesuffix(old) + new for one in regular])
            )
            base[regular] = np.where(stems >= 0, stems, regular)
    for _ in range(3):  # "findings" -> "finding" -> "find"
        base = base[base]
    progress(3, 4)
    bounds = form_offsets.astype(np.int32)
    token, piece = spread(bounds[text.tokens.form], bounds[1:][text.tokens.form])
    stream = base[of_forms][piece]
    offsets = offsets_of(np.bincount(stream, minlength=len(base)))
    return Words(spellings, base, endings, joins, stream, token, grouped(stream), offsets)


def _bases(
    text: Text, forms: tuple[np.ndarray, np.ndarray], lemmas: tuple[np.ndarray, np.ndarray], size: int
) -> np.ndarray:
    """Each spelling's commonest lemma, as voted by the tokens that end with it."""
    (form_pieces, form_offsets), (lemma_pieces, lemma_offsets) = forms, lemmas
    packed = text.tokens.form.astype(np.int64) << 34 | text.tags.lemma.astype(np.int64) << 5 | text.tags.pos
    packed, counts = np.unique(packed, return_counts=True)
    form, lemma, pos = packed >> 34, packed >> 5 & (1 << 29) - 1, packed & 31
    length = np.diff(form_offsets)[form]
    usable = (length > 0) & (length == np.diff(lemma_offsets)[lemma])
    form, lemma, pos, counts = form[usable], lemma[usable], pos[usable], counts[usable]
    source = form_pieces[form_offsets[form + 1] - 1].astype(np.int64)
    # Function words keep their spelling: "US" is no form of "we".
    target = np.where(np.isin(pos, FUNCTION_POS), source, lemma_pieces[lemma_offsets[lemma + 1] - 1])
    pairs, pair = np.unique(source << 32 | target, return_inverse=True)
    votes = np.bincount(pair, counts * np.where(pos == Pos.NOUN, _NOUN_VOTES, 1), len(pairs))
    pairs = pairs[np.argsort(votes, kind="stable")]
    base = np.arange(size, dtype=np.int32)
    base[pairs >> 32] = pairs.astype(np.int32)
    mutual = base[base] == np.arange(size)
    base[mutual] = np.minimum(base, np.arange(size))[mutual]
    return base


def _endings(inflections: list[tuple[str, str]]) -> list[list[str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for form, lemma in inflections:
        if (stem := Prefix.similarity(form, lemma)) >= 3:
            counts[form[stem:], lemma[stem:]] += 1
    common = counts.most_common(_ENDINGS)
    # Only the most productive rules: a guess must be far likelier an inflection than another word.
    return [list(pair) for pair, count in common if count >= common[0][1] / 2]
