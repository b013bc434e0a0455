"""Tells the words of general language from those of the corpus's domain."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array
from scipy.special import expit

from termloom_services.arrays.groups import looked_up
from termloom_services.arrays.strings import fold_all
from termloom_services.corpus.terms.termhood import Termhood
from termloom_services.corpus.words import Words
from termloom_services.languages.language import Language
from termloom_services.sets.profiles.traits import everyday
from termloom_services.thesaurus.default.wording import NameWording

_UNLISTED = -0.5  # On the scale of `everyday`, for a word that the frequency list lacks.
_GENERAL, _TECHNICAL = 0.5, 1  # Powers of ten by which a word is commoner here than in general text.


def registers(
    language: Language, names: pa.Array, count: np.ndarray, tokens: int, wording: NameWording
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each name is an everyday word; and how technical it is, from 0 to 1. "Table" can be both.

    A phrase is as technical as the most technical of its words.
    """
    general, single = everyday(language.code, fold_all(names)), wording.length == 1
    if not general.any():  # The language has no frequency list, and the corpus's common words stand in.
        general = np.log10(count / 5).clip(0) * single
    keyness = np.log10(1e6 * count / tokens) - np.where(general > 0, general, _UNLISTED)
    own = np.interp(keyness, [_GENERAL, _TECHNICAL], [0, 1])
    of_stem = _highest(wording.words_of_stem, own)
    return general > 0, np.where(single, own, _highest(wording.stems, of_stem)).astype(np.float32)


def term_chances(termhood: Termhood, words: Words, names: pa.Array) -> np.ndarray:
    """The chance that each is a term of the domain, as the glossary has it before any judgement."""
    return looked_up(words.keys(names.to_pylist()), termhood.keys, expit(termhood.log_odds)).astype("f4")


def _highest(holds: csr_array, values: np.ndarray) -> np.ndarray:
    """For each row, among the values of the columns that it holds."""
    highest, (rows, columns) = np.zeros(holds.shape[0]), holds.nonzero()
    np.maximum.at(highest, rows, values[columns])
    return highest
