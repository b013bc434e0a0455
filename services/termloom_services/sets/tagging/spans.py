"""The spans of a passage that could be mentions of any class."""

import numpy as np

from termloom_services.annotation import Entity, Pos, has_pos
from termloom_services.arrays.keys import mixed
from termloom_services.arrays.masks import after, running_total
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.sets.tagging.passage import Joint, Passage, WordShape

_LONGEST = 20  # Words, of which "CO2" and "5-HT" have two.
_LONGEST_PHRASE, _LONGEST_NAME = 5, 12  # Words between spaces.
_MOST_LINKS = 4
_OVERLONG = r"^.{100}"  # No name has such a word, whose letters would outweigh all else.


def possible_spans(passage: Passage, terms: TermIndex) -> Matches:
    """The corpus's terms, the analyzer's names, single words, and what looks like a noun phrase or a name.

    `phrase` is the term, or -1.
    """
    shape, pos, joint = passage.shape, passage.pos, passage.joint
    solid, capital = shape > WordShape.SIGN, shape >= WordShape.INITIAL
    content = solid & ~passage.function
    tied = (joint == Joint.HYPHEN) | ~passage.may_cut
    tied |= after(tied)
    verbal = has_pos(pos, Pos.VERB, Pos.ADV, Pos.AUX) & ~capital & ~tied
    nominal = (content & ~verbal) | tied
    article = capital & (joint != Joint.SENTENCE)  # "The Who"
    link = ~capital & ~tied & (passage.function | passage.fits(r"^([.&']|\pL{1,3}|\pN+)$"))
    may_open = passage.may_cut & (content | article | (after(tied) & ~solid & ~passage.fits(r"^\p{P}$")))
    may_close = np.append(passage.may_cut[1:], True) & (content | article | ~passage.may_cut)
    may_close |= passage.fits(r"^\.$") & (joint == Joint.NOTHING) & ~passage.starts_token  # "Inc."
    named = passage.kind != Entity.NONE
    words, others, links, strangers, letters, cuts, overlong = map(
        running_total,
        (
            passage.may_cut & (joint != Joint.HYPHEN),
            ~nominal,
            link,
            ~(capital | link | tied),
            shape > WordShape.NUMBER,
            ~passage.within_name,
            passage.fits(_OVERLONG),
        ),
    )
    goes_on = np.append(~passage.opens, False)
    in_name = np.append(passage.within_name, False)

    start, found = np.flatnonzero(may_open | named), []
    keys = np.zeros(len(start), np.uint64)
    for length in range(1, _LONGEST + 1):
        end = start + length
        last, size = end - 1, words[end] - words[start + 1] + 1
        keys = mixed(keys, passage.word[last])
        odd, linking = others[end] - others[start], links[end] - links[start]
        phrase = (size <= _LONGEST_PHRASE) & (odd == (verbal[start] & (length > 1)))
        name = capital[start] & (strangers[end] == strangers[start])
        name &= (size <= _LONGEST_NAME) & (linking <= _MOST_LINKS)
        entity = named[start] & (cuts[end] == cuts[start + 1]) & ~in_name[start]
        closed = may_open[start] & may_close[last]
        term = np.full(len(start), -1, np.int32)
        term[closed] = terms.ids_of_keys(keys[closed])
        wanted = closed & (
            (term >= 0)
            | phrase
            | (size == 1)
            | (name & ~passage.function[last] & (shape[last] != WordShape.SMALL))
        )
        wanted |= entity & ~in_name[end] & passage.may_cut[start] & passage.may_cut.take(end, mode="wrap")
        wanted &= (letters[end] > letters[start]) & (overlong[end] == overlong[start])
        found.append(Matches(term, start, end).take(wanted))
        alive = goes_on[end] & (name | entity | ((odd <= 2) & (size <= _LONGEST_PHRASE + 2)))
        if not len(start := start[alive]):
            break
        keys = keys[alive]
    return Matches.joined(found)
