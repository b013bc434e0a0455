"""Terms that the text itself puts side by side, as in "X, Y and Z"."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, Text
from termloom_services.lookup.matching import Matches
from termloom_services.lookup.terms import TermIndex
from termloom_services.terms.roles import running_total, spelled

_REACH = 12  # In longer lists, a member is tied to this many on either side.
_MOST_MATES = 64


def list_mates(text: Text, terms: TermIndex) -> csr_array:
    """How strongly lists tie each term to each other."""
    members = Matches(terms.owner(), terms.start, terms.end).take(terms.whole).longest()
    number = _list_numbers(text, members)
    listed = np.bincount(number)[number] > 1
    term, number = members.phrase[listed], number[listed]
    strength = np.bincount(number)[number].astype(np.float32) ** -0.5
    mates = csr_array((len(terms), len(terms)), dtype=np.float32)
    for step in range(1, _REACH + 1):
        first = np.flatnonzero((number[:-step] == number[step:]) & (term[:-step] != term[step:]))
        mates += csr_array((strength[first], (term[first], term[first + step])), mates.shape)
    return (mates + mates.T).log1p()


def _list_numbers(text: Text, members: Matches) -> np.ndarray:
    tokens, pos = text.tokens, text.tags.pos
    separator = spelled(tokens.forms, "^[,;/、،&]$")[tokens.form] | (pos == Pos.CCONJ)
    filler = spelled(tokens.forms, '^["“”„«»《》]$')[tokens.form] | (pos == Pos.DET)
    separators, others = running_total(separator), running_total(~separator & ~filler)
    end, start = members.end[:-1], members.start[1:]
    opens = np.ones(len(members), bool)
    opens[1:] = (separators[start] == separators[end]) | (others[start] > others[end])
    opens[1:] |= np.diff(tokens.sentence_of(members.start)) > 0
    return np.cumsum(opens)
