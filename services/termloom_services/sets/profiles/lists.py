"""Terms that the text itself ties together: in lists ("X, Y and Z") and as abbreviations ("X (Y)")."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.abbreviations import HAS_CAPITALS, find_abbreviations
from termloom_services.corpus.coordination import Coordination
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words


def find_conjuncts(text: Text, terms: TermIndex) -> csr_array:
    """How strongly lists tie each term to each other. A short list ties more than a long one."""
    whole = np.flatnonzero(terms.whole)
    lists = Coordination(text).lists(
        Matches(terms.owner()[whole], terms.start[whole], terms.end[whole]).longest()
    )
    term, strength = lists.items.phrase, lists.size.astype(np.float32) ** -0.5
    conjuncts = csr_array((len(terms), len(terms)), dtype=np.float32)
    for first, second in lists.pairs():
        differ = term[first] != term[second]
        conjuncts += csr_array(
            (strength[first[differ]], (term[first[differ]], term[second[differ]])), conjuncts.shape
        )
    return (conjuncts + conjuncts.T).log1p()


def long_forms(text: Text, words: Words, terms: TermIndex) -> csr_array:
    """For each abbreviation that the text defines, a share for each term that it stands for."""
    pairs = terms.ids(words, [form for pair in find_abbreviations(text) for form in pair]).reshape(-1, 2)
    pairs = np.unique(pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])], axis=0)
    pairs = pairs[regex_mask(terms.term.take(pairs[:, 0]), HAS_CAPITALS)]
    shares = 1 / np.bincount(pairs[:, 0])[pairs[:, 0]]
    return csr_array((shares.astype(np.float32), pairs.T.astype(np.int32)), (len(terms), len(terms)))
