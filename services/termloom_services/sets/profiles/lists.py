"""Terms that the text itself ties together: in lists ("X, Y and Z") and as abbreviations ("X (Y)")."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.masks import running_total
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.abbreviations import find_abbreviations
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words

_REACH = 12  # In longer lists, a member is tied to this many on either side.


def list_mates(text: Text, terms: TermIndex) -> csr_array:
    """How strongly lists tie each term to each other."""
    whole = np.flatnonzero(terms.whole)
    members = Matches(terms.owner()[whole], terms.start[whole], terms.end[whole]).longest()
    bracketed, number = _list_numbers(text, members)
    members = members.take(~bracketed)
    listed = np.bincount(number)[number] > 1
    term, number = members.phrase[listed], number[listed]
    strength = np.bincount(number)[number].astype(np.float32) ** -0.5
    mates = csr_array((len(terms), len(terms)), dtype=np.float32)
    for step in range(1, _REACH + 1):
        first = np.flatnonzero((number[:-step] == number[step:]) & (term[:-step] != term[step:]))
        mates += csr_array((strength[first], (term[first], term[first + step])), mates.shape)
    return (mates + mates.T).log1p()


def _list_numbers(text: Text, members: Matches) -> tuple[np.ndarray, np.ndarray]:
    """Which members are asides in brackets, and a number for each other one that its list shares."""
    tokens, pos = text.tokens, text.tags.pos
    separator = regex_mask(tokens.forms, "^[,;/、،&]$")[tokens.form] | (pos == Pos.CCONJ)
    filler = regex_mask(tokens.forms, '^["“”„«»《》]$')[tokens.form] | (pos == Pos.DET)
    aside = _asides(text, separator)
    bracketed = aside[members.start]
    members = members.take(~bracketed)
    separators, others = running_total(separator & ~aside), running_total(~(separator | filler | aside))
    end, start = members.end[:-1], members.start[1:]
    opens = np.ones(len(members), bool)
    opens[1:] = (separators[start] == separators[end]) | (others[start] > others[end])
    opens[1:] |= np.diff(tokens.sentence_of(members.start)) > 0
    number = np.cumsum(opens)
    # Two terms with only a comma between them are seldom a list: "the president, James Monroe".
    joiners = running_total(separator & ~aside & ~regex_mask(tokens.forms, "^[,;،]$")[tokens.form])
    opens[1:] |= (np.bincount(number)[number[1:]] == 2) & (joiners[start] == joiners[end])
    return bracketed, np.cumsum(opens)


def _asides(text: Text, separator: np.ndarray) -> np.ndarray:
    """The tokens of short remarks in brackets, which a list runs past."""
    forms, form = text.tokens.forms, text.tokens.form
    marks = np.flatnonzero(regex_mask(forms, "^[()（）]$")[form])
    opening = regex_mask(forms, "^[(（]$")[form[marks]]
    paired = opening[:-1] & ~opening[1:] & (np.diff(marks) <= 7)
    owner, token = spread(marks[:-1][paired], marks[1:][paired] + 1)
    aside = np.zeros(len(form), bool)
    aside[token] = (np.bincount(owner, separator[token]) == 0)[owner]
    return aside


def long_forms(text: Text, words: Words, terms: TermIndex) -> csr_array:
    """For each abbreviation that the text defines, a share for each term that it stands for."""
    pairs = terms.ids(words, [form for pair in find_abbreviations(text) for form in pair]).reshape(-1, 2)
    pairs = np.unique(pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])], axis=0)
    pairs = pairs[regex_mask(terms.term.take(pairs[:, 0]), r"^.+\p{Lu}|^\p{Lu}-?\pN")]  # "ALL", not "all".
    shares = 1 / np.bincount(pairs[:, 0])[pairs[:, 0]]
    return csr_array((shares.astype(np.float32), pairs.T), (len(terms), len(terms)))
