"""The word that each token counts as, in every context, vector and statistic."""

from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Tokens
from termloom_services.arrays.strings import regex_mask

LETTERS = 2  # The bit in Vocabulary.shape.

_COMMON_WORDS = 50


@dataclass(frozen=True)
class Vocabulary:
    """Values for each of `Tokens.forms`. Forms are one word if the matcher takes them for the same."""

    word: np.ndarray  # int32: the commonest of the forms that are the same word.
    pooled: np.ndarray  # int32: `word`, but with all numbers as one.
    count: np.ndarray  # int32: the tokens that have it as their `pooled` word.
    topical: np.ndarray  # bool: it has letters and is not among the commonest words.
    shape: np.ndarray  # uint8: a bit for each kind of character.


def group_forms(tokens: Tokens, keys: np.ndarray) -> Vocabulary:
    """`keys` has a hash of each form's words."""
    forms = tokens.forms
    counts = np.bincount(tokens.form, minlength=len(forms))
    by_count = np.argsort(-counts, kind="stable")

    def commonest_form(keys: np.ndarray) -> np.ndarray:
        _, first, group = np.unique(keys[by_count], return_index=True, return_inverse=True)
        word = np.empty(len(forms), np.int32)
        word[by_count] = by_count[first][group]
        return word

    pooled = commonest_form(np.where(regex_mask(forms, r"^[\d.,]*\d$"), np.uint64(1), keys))
    totals = np.bincount(pooled, counts, len(forms)).astype(np.int32)
    letters = regex_mask(forms, r"\pL")
    topical = letters & ~np.isin(pooled, np.argsort(-totals, kind="stable")[:_COMMON_WORDS])
    shape = 1 + LETTERS * letters + 4 * regex_mask(forms, r"^\p{Lu}") + 8 * regex_mask(forms, r"\pN")
    return Vocabulary(commonest_form(keys), pooled, totals, topical, shape.astype(np.uint8))
