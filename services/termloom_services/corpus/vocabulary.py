"""The word that each token counts as, in every context, vector and statistic."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text, Tokens
from termloom_services.arrays.groups import commonest, first_equal, numbered
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import count_within
from termloom_services.arrays.strings import encode, fold_all, regex_mask
from termloom_services.corpus.splitting import SplitTexts

LETTERS = 2  # The bit in Vocabulary.shape.

_COMMON_WORDS = 50


@dataclass(frozen=True)
class Vocabulary:
    """Values for each of `Tokens.forms`. Forms are one word if the matcher takes them for the same."""

    word: np.ndarray  # int32: the commonest of the forms that are the same word.
    pooled: np.ndarray  # int32: `word`, but with all numbers as one.
    count: np.ndarray  # int32: the tokens that have it as their `pooled` word.
    acronym: np.ndarray  # bool: with small letters it would be another word.
    topical: np.ndarray  # bool: it has letters and is not among the commonest words.
    shape: np.ndarray  # uint8: a bit for each kind of character.


@dataclass(frozen=True)
class Lemmas:
    """Dictionary forms. One word may have several, by its part of speech: "building" and "build"."""

    spellings: pa.Array  # In lower case, but for acronyms.
    of_token: np.ndarray  # int32
    of_form: np.ndarray  # int32: the one that is spelt like the form.


def settle_lemmas(text: Text, vocabulary: Vocabulary) -> Lemmas:
    """Lemmatizers waver, so a token gets the commonest lemma of its word and part of speech."""
    forms, form, lemmas = text.tokens.forms, text.tokens.form, text.tags.lemmas
    own = pc.if_else(vocabulary.acronym, pc.utf8_rtrim(forms, "s"), pc.utf8_lower(forms))
    written = pa.concat_arrays([pc.utf8_lower(lemmas), own])
    acronym = np.append(np.zeros(len(lemmas), bool), vocabulary.acronym)
    _, number = encode(pc.if_else(acronym, written, fold_all(written)))
    of_lemma, of_form = np.split(number, [len(lemmas)])
    groups, group = numbered(vocabulary.word[form].astype(np.int64) << 5 | text.tags.pos)
    lemma = np.where(vocabulary.acronym[form], of_form[form], of_lemma[text.tags.lemma])
    spellings = written.take(np.unique(number, return_index=True)[1])
    return Lemmas(spellings, commonest(group, lemma, len(groups))[group], of_form)


def group_forms(tokens: Tokens, split: SplitTexts, word: np.ndarray, is_acronym: np.ndarray) -> Vocabulary:
    """`split` has the forms cut into words, and the arrays a value for each of its spellings."""
    forms, start, end = tokens.forms, split.firsts[:-1], split.firsts[1:]
    keys = sequence_keys(word[split.spelling], start, end)
    acronym = (count_within(is_acronym[split.spelling], start, end) == 1) & (end - start == 1)
    counts = np.bincount(tokens.form, minlength=len(forms))
    by_count = np.argsort(-counts, kind="stable")

    def commonest_form(keys: np.ndarray) -> np.ndarray:
        found = np.empty(len(forms), np.int32)
        found[by_count] = by_count[first_equal(keys[by_count])]
        return found

    pooled = commonest_form(np.where(regex_mask(forms, r"^[\d.,]*\d$"), np.uint64(1), keys))
    totals = np.bincount(pooled, counts, len(forms)).astype(np.int32)
    letters = regex_mask(forms, r"\pL")
    topical = letters & ~np.isin(pooled, np.argsort(-totals, kind="stable")[:_COMMON_WORDS])
    shape = 1 + LETTERS * letters + 4 * regex_mask(forms, r"^\p{Lu}") + 8 * regex_mask(forms, r"\pN")
    return Vocabulary(commonest_form(keys), pooled, totals, acronym, topical, shape.astype(np.uint8))
