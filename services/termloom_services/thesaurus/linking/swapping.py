"""Which stems take each other's place in phrases, and which of those are mere siblings.

`stem` and `passage` have a value a token. The results have a row and a column a stem, from 0 to 1.
"""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.strings import among, fold_all, regex_mask
from termloom_services.languages.language import get_language
from termloom_services.vectors.sparse import count_pairs, heaviest

_FEW_SWAPS, _MOST_KEPT, _MOST_FILLERS = 3, 20, 20
_PASSAGES_A_LIST = 10


def swapped(text: Text, stem: np.ndarray, passage: np.ndarray, size: int) -> csr_array:
    """One passage has both "renal damage" and "renal injury"."""
    forms, form = fold_all(text.tokens.forms), text.tokens.form
    is_word = regex_mask(forms, r"^\pL") & ~among(forms, get_language(text.language).stop_words)
    first = np.flatnonzero(is_word[form[:-1]] & is_word[form[1:]])
    counts = csr_array((size, size), dtype=np.float32)
    for own, beside in ((first, first + 1), (first + 1, first)):
        slots, slot = np.unique(pair_keys(passage[own], stem[beside]), return_inverse=True)
        fillers = count_pairs(slot, stem[own], (len(slots), size)).sign()
        fillers = fillers[np.diff(fillers.indptr) <= _MOST_FILLERS]  # More make a table's column.
        counts += fillers.T @ fillers
    cells = counts.tocoo()
    cells.data[cells.row == cells.col] = 0
    totals = cells.sum(axis=1) + _FEW_SWAPS
    cells.data = np.sqrt(cells.data / np.sqrt(totals[cells.row] * totals[cells.col]))
    return heaviest(cells.tocsr(), _MOST_KEPT)


def listed_together(text: Text, stem: np.ndarray, spread: np.ndarray) -> csr_array:
    """Nobody lists a thing twice: "left and right". Once may be a gloss: "renal or kidney"."""
    joins = among(fold_all(text.tokens.forms), get_language(text.language).conjunctions)
    first = np.flatnonzero(joins[text.tokens.form[1:-1]])
    counts = count_pairs(stem[first], stem[first + 2], (len(spread), len(spread)))
    cells = (counts + counts.T).tocoo()
    rarer = np.minimum(spread[cells.row], spread[cells.col])
    cells.data = np.minimum(1, (cells.data - 1) * _PASSAGES_A_LIST / rarer).astype(np.float32)
    return cells.tocsr()
