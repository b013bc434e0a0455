"""The word that each token counts as, in every context, vector and statistic."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text, Tokens
from termloom_services.arrays.groups import commonest, numbered
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import count_within
from termloom_services.arrays.strings import encode, fold_all, regex_mask
from termloom_services.arrays.tallies import sorted_groups

LETTERS = 2  # The bit in Vocabulary.shape.

_COMMON_WORDS = 50
_KEY_BITS = 30
_NUMBER = np.uint64(2**64 - 1)


@dataclass(frozen=True)
class FormWords:
    """What can be said of each form by itself."""

    count: np.ndarray
    words: np.ndarray  # uint64: see Words.keys.
    is_number: np.ndarray
    acronym: np.ndarray
    shape: np.ndarray


@dataclass(frozen=True)
class Vocabulary:
    """Values for each of `Tokens.forms`. Forms are one word if the matcher takes them for the same."""

    word: np.ndarray  # int32: the commonest of the forms that are the same word.
    pooled: np.ndarray  # int32: `word`, but with all numbers as one.
    key: np.ndarray  # int32: a hash of the `pooled` word, which stays the same as the corpus grows.
    count: np.ndarray  # int32: the tokens that have it as their `pooled` word.
    uses: np.ndarray  # int32: the tokens that have just this form.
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
    written = pa.concat_arrays([*pa.chunked_array([pc.utf8_lower(lemmas)]).chunks, own])
    acronym = np.append(np.zeros(len(lemmas), bool), vocabulary.acronym)
    _, number = encode(pc.if_else(acronym, written, fold_all(written)))
    of_lemma, of_form = np.split(number, [len(lemmas)])
    groups, group = numbered(vocabulary.word[form].astype(np.int64) << 5 | text.tags.pos)
    lemma = np.where(vocabulary.acronym[form], of_form[form], of_lemma[text.tags.lemma])
    spellings = written.take(np.unique(number, return_index=True)[1])
    return Lemmas(spellings, commonest(group, lemma, len(groups))[group], of_form)


def describe_forms(tokens: Tokens, firsts: np.ndarray, word: np.ndarray, is_acronym: np.ndarray) -> FormWords:
    """The last two arrays have a value for each word of the forms, and `firsts` says where a form's start."""
    forms, start, end = tokens.forms, firsts[:-1], firsts[1:]
    letters = regex_mask(forms, r"\pL")
    shape = 1 + LETTERS * letters + 4 * regex_mask(forms, r"^\p{Lu}") + 8 * regex_mask(forms, r"\pN")
    return FormWords(
        np.bincount(tokens.form, minlength=len(forms)).astype(np.int32),
        sequence_keys(word, start, end),
        regex_mask(forms, r"^[\d.,]*\d$"),
        (count_within(is_acronym, start, end) == 1) & (end - start == 1),
        shape.astype(np.uint8),
    )


def group_forms(forms: FormWords) -> Vocabulary:
    by_count = np.argsort(-forms.count, kind="stable").astype(np.int32)

    def commonest_form(keys: np.ndarray) -> np.ndarray:
        _, group, first = sorted_groups(keys[by_count])
        found = np.empty(len(keys), np.int32)
        found[by_count] = by_count[first[group]]
        return found

    keys = np.where(forms.is_number, _NUMBER, forms.words)
    pooled = commonest_form(keys)
    totals = np.bincount(pooled, forms.count, len(keys)).astype(np.int32)
    topical = (forms.shape & LETTERS > 0) & ~np.isin(
        pooled, np.argsort(-totals, kind="stable")[:_COMMON_WORDS]
    )
    key = (keys >> np.uint64(64 - _KEY_BITS)).astype(np.int32)
    return Vocabulary(
        commonest_form(forms.words), pooled, key, totals, forms.count, forms.acronym, topical, forms.shape
    )
