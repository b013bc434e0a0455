"""A text's spellings, grouped into the words that profiles are made of."""

from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.words import Words

LETTERS = 2  # The bit in Vocabulary.shape.

_COMMON_WORDS = 50


@dataclass(frozen=True)
class Vocabulary:
    """Values for each spelling of a text."""

    word: np.ndarray  # int32: the commonest spelling that differs from it only in case or inflection.
    count: np.ndarray  # int32: the tokens that have it as their `word`.
    topical: np.ndarray  # bool: it has letters and is not among the commonest words.
    shape: np.ndarray  # uint8: a bit for each kind of character.


@dataclass(frozen=True)
class WordVectors:
    row: np.ndarray  # int32 a spelling: its word's row, or -1 if that is too rare.
    vectors: np.ndarray  # Of length 1.


def vocabulary_of(text: Text, words: Words) -> Vocabulary:
    forms, form = text.tokens.forms, text.tokens.form
    counts = np.bincount(form, minlength=len(forms))
    token = np.zeros(len(forms), np.int32)
    token[form] = np.arange(len(form), dtype=np.int32)
    keys = sequence_keys(words.stream, words.places_of(token), words.places_of(token + 1))
    keys[regex_mask(forms, r"^[\d.,]*\d$")] = 1  # All numbers are one word.
    by_count = np.argsort(-counts, kind="stable")
    _, first, group = np.unique(keys[by_count], return_index=True, return_inverse=True)
    word = np.empty(len(forms), np.int32)
    word[by_count] = by_count[first][group]
    totals = np.bincount(word, counts, len(forms)).astype(np.int32)
    letters = regex_mask(forms, r"\pL")
    topical = letters & ~np.isin(word, np.argsort(-totals, kind="stable")[:_COMMON_WORDS])
    shape = 1 + LETTERS * letters + 4 * regex_mask(forms, r"^\p{Lu}") + 8 * regex_mask(forms, r"\pN")
    return Vocabulary(word, totals, topical, shape.astype(np.uint8))
