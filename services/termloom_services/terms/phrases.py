"""Noun phrases, from tags where there are any and from the runs between function words elsewhere."""

from collections.abc import Iterator

import numpy as np

from termloom_services.annotation import Dep, Pos, Text
from termloom_services.terms.proposals import Evidence, Proposals, propose
from termloom_services.terms.roles import Roles, after, before, has_pos, runs, spelled, trimmed

_LONGEST_PART = 4


def noun_phrases(text: Text, roles: Roles, *, quantifiers: bool) -> Iterator[Proposals]:
    pos = text.tags.pos
    content = roles.word & ~roles.function & ~(_units(text, roles) & (not quantifiers))
    noun = content & (has_pos(pos, Pos.NOUN, Pos.PROPN, Pos.X) | roles.untagged | roles.acronym)
    adjective = content & ~noun & (pos == Pos.ADJ) & ~roles.stop
    modifier = adjective | (content & ~roles.stop & has_dep(text, Dep.AMOD, Dep.COMPOUND))
    adjectives_follow = np.count_nonzero(adjective & before(noun)) > np.count_nonzero(adjective & after(noun))

    # "5-HT", "COVID-19" and "drug-induced" hold together, whatever their parts' tags.
    solid = roles.word | roles.number
    hyphen = roles.hyphen & roles.glued & after(roles.glued) & before(solid) & after(solid)
    hyphen &= before(roles.word) | after(roles.word)
    bound_left, bound_right = before(hyphen), after(hyphen)
    noun |= bound_left & roles.number
    member = (noun | modifier | hyphen | bound_left | bound_right) & roles.counted
    may_open = member & ~hyphen & ~bound_left
    may_close = (noun | (adjective & adjectives_follow)) & ~bound_right
    start, end = trimmed(*runs(member, roles.opens), may_open, may_close)
    nouns_before = np.concatenate([[0], np.cumsum(noun, dtype=np.int32)], dtype=np.int32)
    has_noun = nouns_before[end] > nouns_before[start]
    start, end = start[has_noun], end[has_noun]

    link = _links(text, roles, start, end)
    quantity = roles.number | has_pos(pos, Pos.NUM) | (roles.stop & (pos == Pos.ADJ))
    counted = before(quantity)[start] & ~roles.opens[start]
    measure = counted & (link == _genitive(text, link, end)) & (end - start == 1) & ~roles.untagged[start]
    if quantifiers:
        start = start - counted
        absorbed = before(measure)
        start[absorbed] = start[measure]
    start, end, link = start[~measure], end[~measure], link[~measure]

    yield propose(Evidence.PHRASE, start, end)
    if quantifiers:
        return
    linked = np.flatnonzero(link >= 0)
    linked = linked[(linked + 1 < len(start))]
    linked = linked[start[linked + 1] - end[linked] <= 2]
    yield propose(Evidence.LINKED, start[linked], end[linked + 1])
    yield propose(
        Evidence.LINKED,
        *(bound[end[linked] - start[linked] > 1] for bound in (end[linked] - 1, end[linked + 1])),
    )
    yield from _parts(
        member,
        start,
        end,
        member & ~hyphen,
        noun | (adjective & adjectives_follow),
        noun,
        roles,
        adjectives_follow,
    )


def _units(text: Text, roles: Roles) -> np.ndarray:
    """Short words that mostly follow a number, as in "5 mg/kg", where they do."""
    forms, form = text.tokens.forms, text.tokens.form
    measuring = before(roles.number) | (before(spelled(forms, "^/$")[form]) & before(roles.number, 3))
    share = np.bincount(form[measuring], minlength=len(forms)) / (np.bincount(form, minlength=len(forms)) + 2)
    return measuring & ((share > 0.5) & spelled(forms, r"^\p{Ll}\pL{0,3}(/\pL+)*$"))[form]


def has_dep(text: Text, *wanted: Dep) -> np.ndarray:
    return np.isin(np.arange(len(Dep)), wanted)[text.parses.dep]


def _links(text: Text, roles: Roles, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """For each phrase, the spelling of the preposition or possessive that joins it to the next, or -1."""
    pos = text.tags.pos
    link = np.full(len(start), -1)
    gap, first = start[1:] - end[:-1], end[:-1]
    joins = roles.possessive | (pos == Pos.ADP) | (roles.function & (pos == Pos.UNKNOWN))
    joined = joins[first] & ((gap == 1) | ((gap == 2) & roles.function[start[1:] - 1]))
    joined &= ~roles.opens[first] & ~roles.opens[start[1:]]
    link[:-1][joined] = text.tokens.form[first[joined]]
    return link


def _genitive(text: Text, link: np.ndarray, end: np.ndarray) -> int:
    """The language's "of": the commonest link."""
    return int(np.bincount(link[link >= 0], minlength=1).argmax())


def _parts(member, start, end, may_open, may_close, noun, roles, head_first) -> Iterator[Proposals]:
    long = end - start > 1
    start, end = start[long], end[long]
    from termloom_services.lookup.ranges import spread

    phrase, first = spread(start, end)
    for length in range(1, _LONGEST_PART + 1):
        fits = (first + length <= end[phrase]) & (length < (end - start)[phrase])
        phrase, first = phrase[fits], first[fits]
        last = first + length - 1
        sound = (
            may_open[first]
            & may_close[last]
            & (noun[first] | noun[last])
            & (roles.word[first] | roles.word[last])
        )
        core = np.where(
            roles.untagged[first],
            (first == start[phrase]) | (last + 1 == end[phrase]),
            first == start[phrase] if head_first else last + 1 == end[phrase],
        )
        core &= ~roles.hyphen[first - 1]
        for evidence, chosen in ((Evidence.CORE, sound & core), (Evidence.PIECE, sound & ~core)):
            yield propose(evidence, first[chosen], last[chosen] + 1)
