"""Noun phrases: from tags where there are any, and elsewhere from the runs between function words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Dep, Pos, Text, has_pos
from termloom_services.arrays.masks import after, before, count_within, runs, trimmed
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import among, regex_mask
from termloom_services.corpus.terms.proposals import Evidence, Proposals, propose
from termloom_services.corpus.terms.roles import Roles
from termloom_services.languages.language import get_language

_LONGEST_PART = 4
_LOOSE_LINK = 0.6  # "Loss of consciousness" is likelier a term than "patients with asthma".


@dataclass(frozen=True)
class _Grammar:
    """Masks of the tokens that can play each part in a phrase."""

    noun: np.ndarray
    member: np.ndarray
    hyphen: np.ndarray
    closing: np.ndarray
    adjectives_follow: bool


def noun_chunks(text: Text, roles: Roles, excluded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the base noun phrases: nouns with their modifiers, less determiners and numbers.

    None holds a token of the mask `excluded`.
    """
    return _chunks(_grammar(text, roles, excluded | _units(text, roles)), roles)


def noun_phrases(text: Text, roles: Roles, *, quantifiers: bool) -> Iterator[Proposals]:
    """The base noun phrases, their parts, and the longer phrases that prepositions make of them."""
    grammar = _grammar(text, roles, ~roles.counted if quantifiers else ~roles.counted | _units(text, roles))
    start, end = _chunks(grammar, roles)

    link = _links(text, roles, start, end)
    possessive = roles.possessive.take(end, mode="clip")
    genitive = (link >= 0) & (
        possessive | among(text.tokens.forms, get_language(text.language).genitives)[link]
    )
    quantity = roles.number | (text.tags.pos == Pos.NUM) | (roles.stop & (text.tags.pos == Pos.ADJ))
    counted = (before(quantity) & ~roles.opens)[start]
    measure = counted & genitive & (end - start == 1) & ~possessive  # "five kilograms of"
    if quantifiers:
        start = start - counted
        start[before(measure)] = start[measure]
    bond = np.where(genitive, 1, _LOOSE_LINK * (link >= 0))
    start, end, bond = start[~measure], end[~measure], bond[~measure]

    yield propose(Evidence.PHRASE, start, end)
    if not quantifiers:
        yield from _linked(start, end, bond)
        yield from _parts(grammar, roles, start, end)


def _chunks(grammar: _Grammar, roles: Roles) -> tuple[np.ndarray, np.ndarray]:
    start, end = trimmed(
        *runs(grammar.member, roles.opens | roles.after_title),
        may_open=~grammar.hyphen & ~before(grammar.hyphen),
        may_close=grammar.closing & ~after(grammar.hyphen),
    )
    has_noun = count_within(grammar.noun, start, end) > 0
    return start[has_noun], end[has_noun]


def _grammar(text: Text, roles: Roles, excluded: np.ndarray) -> _Grammar:
    pos = text.tags.pos
    content = roles.word & ~roles.function & ~excluded
    noun = content & (has_pos(pos, Pos.NOUN, Pos.PROPN, Pos.X) | roles.untagged | roles.acronym)
    adjective = content & ~noun & (pos == Pos.ADJ) & ~roles.stop
    modifier = adjective | (content & ~roles.stop & np.isin(text.parses.dep, (Dep.AMOD, Dep.COMPOUND)))
    # Adjectives follow their noun if the language's file says so, or enough of the text does.
    balance = np.count_nonzero(adjective & before(noun)) - np.count_nonzero(adjective & after(noun))
    follow = balance > 5 or (adjective.any() and get_language(text.language).head_comes_first)

    # "5-HT", "COVID-19" and "drug-induced" hold together, whatever their parts' tags.
    solid = roles.word | roles.number
    hyphen = roles.hyphen & roles.glued & after(roles.glued) & before(solid) & after(solid)
    hyphen &= (before(roles.word) | after(roles.word)) & ~excluded
    noun |= before(hyphen) & roles.number
    member = noun | modifier | hyphen | before(hyphen) | after(hyphen)
    return _Grammar(noun, member, hyphen, noun | adjective if follow else noun, bool(follow))


def _units(text: Text, roles: Roles) -> np.ndarray:
    """Short words that mostly follow a number, as in "5 mg/kg", where they do."""
    forms, form = text.tokens.forms, text.tokens.form
    measuring = before(roles.number) | (before(regex_mask(forms, "^/$")[form]) & before(roles.number, 3))
    margin = 2 * regex_mask(forms, r"^\pL{3}")
    mostly = 2 * np.bincount(form[measuring], minlength=len(forms)) > roles.frequency + margin
    return measuring & (mostly & regex_mask(forms, r"^\p{Ll}\pL{0,3}(/\pL+)*$"))[form]


def _links(text: Text, roles: Roles, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """For each phrase, the spelling of the preposition or possessive that joins it to the next, or -1."""
    pos = text.tags.pos
    joins = roles.possessive | (pos == Pos.ADP) | (roles.function & (pos == Pos.UNKNOWN))
    first, following = end[:-1], start[1:]
    gap = following - first
    joined = joins[first] & ((gap == 1) | ((gap == 2) & roles.function[following - 1]))
    joined &= ~roles.opens[first] & ~roles.opens[following]
    link = np.full(len(start), -1, np.int32)
    link[:-1][joined] = text.tokens.form[first[joined]]
    return link


def _linked(start: np.ndarray, end: np.ndarray, bond: np.ndarray) -> Iterator[Proposals]:
    """As in "sudden loss of consciousness", with and without the first phrase's modifiers."""
    first = np.flatnonzero(bond[:-1])
    first = first[start[first + 1] - end[first] <= 2]
    yield propose(Evidence.LINKED, start[first], end[first + 1], bond[first])
    first = first[end[first] - start[first] > 1]
    yield propose(Evidence.LINKED, end[first] - 1, end[first + 1], bond[first])


def _parts(grammar: _Grammar, roles: Roles, start: np.ndarray, end: np.ndarray) -> Iterator[Proposals]:
    long = end - start > 1
    start, end = start[long], end[long]
    phrase, first = spread(start, end)
    for length in range(1, _LONGEST_PART + 1):
        fits = (first + length <= end[phrase]) & (length < (end - start)[phrase])
        phrase, first = phrase[fits], first[fits]
        last = first + length - 1
        sound = ~grammar.hyphen[first] & grammar.closing[last] & (roles.word[first] | roles.word[last])
        leads, ends = first == start[phrase], last + 1 == end[phrase]
        # Without tags, the head may be at either end.
        core = np.where(roles.untagged[first], leads | ends, leads if grammar.adjectives_follow else ends)
        core &= ~grammar.hyphen[first - 1]
        sound &= grammar.noun[first] | grammar.noun[last]
        for evidence, chosen in ((Evidence.CORE, sound & core), (Evidence.PIECE, sound & ~core)):
            yield propose(evidence, first[chosen], last[chosen] + 1)
