"""Names: the analyzer's entities, titles, and capitalised words with the small words that join them."""

from collections.abc import Iterator

import numpy as np

from termloom_services.annotation import Entity, Pos, Text
from termloom_services.terms.proposals import Evidence, Proposals, propose
from termloom_services.terms.roles import Roles, after, before, has_pos, runs, spelled, trimmed

_MOST_RUNS = 4


def entities(text: Text, roles: Roles) -> Proposals:
    kind = text.entities.kind
    named = (kind != Entity.NONE) & (kind != Entity.DATE) & (kind != Entity.QUANTITY) & roles.counted
    # Recognisers run through lists far more often than a name holds a comma.
    named &= ~(
        spelled(text.tokens.forms, "^[,;()、，]$")[text.tokens.form] & ~after(roles.glued & roles.number)
    )
    start, end = runs(named, text.entities.begins | roles.opens)
    solid = roles.word | roles.number
    article = roles.function & (~roles.capital | roles.opens)
    start, end = trimmed(start, end, solid & ~article & ~before(roles.possessive), solid & ~article)
    return propose(Evidence.ENTITY, start, end)


def titles(text: Text, roles: Roles) -> Proposals:
    forms, form = text.tokens.forms, text.tokens.form
    opening, closing = spelled(forms, '^[《「『“„«"]$')[form], spelled(forms, '^[》」』”“»"]$')[form]
    marks = np.flatnonzero((opening | closing) & roles.counted)
    start, end = marks[:-1] + 1, marks[1:]
    paired = (
        opening[start - 1]
        & closing[end]
        & (text.tokens.sentence_of(start - 1) == text.tokens.sentence_of(end))
    )
    start, end = start[paired], end[paired]
    titled = spelled(forms, "^《$")[form[start - 1]] | (roles.capital[start] & roles.capital[end - 1])
    return propose(Evidence.TITLE, start[titled], end[titled])


def capitalised(text: Text, roles: Roles) -> Iterator[Proposals]:
    """Runs of capitalised words, alone and joined, with the chance that the name has just those bounds."""
    pos, form = text.tags.pos, text.tokens.form
    noun = (pos == Pos.NOUN) & ~roles.opens
    nouns_are_capitalised = np.count_nonzero(noun & roles.capital) > np.count_nonzero(noun) / 2
    member = roles.capital & roles.counted & ~(roles.opens & (roles.ordinary | roles.function))
    if nouns_are_capitalised:
        member &= (pos != Pos.NOUN) | (text.entities.kind != Entity.NONE) | before(member & roles.ordinary)
    member |= roles.hyphen & roles.glued & after(roles.glued) & before(member) & after(member)
    solid = roles.word & ~(roles.function & roles.ordinary)
    start, end = runs(member, roles.opens)
    start, end = trimmed(start, end, roles.word, solid | (roles.word & before(member)))
    start, end = start[end > start], end[end > start]
    joins = np.append(_joins(text, roles, start, end), 0)
    free_left = 1 - before(joins)[: len(start)]
    inner = np.ones(len(start))
    for extra in range(min(_MOST_RUNS, len(start))):
        count = len(start) - extra
        belief = free_left[:count] * inner[:count] * (1 - joins[extra : extra + count])
        yield propose(Evidence.NAME, start[:count], end[extra:], belief)
        inner = inner[:count] * joins[extra : extra + count]


def _joins(text: Text, roles: Roles, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The chance that each run but the last forms one name with the next, as in "Bank of England"."""
    form, pos = text.tokens.form, text.tags.pos
    first, gap = end[:-1], start[1:] - end[:-1]
    forms = text.tokens.forms
    small = (
        spelled(forms, r"^(\p{Ll}{1,3}|&|['’]s?|\p{Ll}['’])$")[form]
        & ~has_pos(pos, Pos.VERB, Pos.AUX, Pos.PRON)
    ) | (pos == Pos.ADP)
    small &= ~roles.opens
    joinable = small[first] & ((gap == 1) | ((gap == 2) & small[start[1:] - 1])) & ~roles.opens[start[1:]]
    at = first[joinable]
    connector, head = form[at], form[at - 1]
    # Particles such as "van" hardly stand anywhere else.
    particle = np.bincount(connector, minlength=len(forms))[connector] / (
        np.bincount(form, minlength=len(forms))[connector] + 1
    )
    # Heads such as "University" and "Award" call for their connector.
    _, pair, together = np.unique(
        head.astype(np.int64) << 32 | connector, return_inverse=True, return_counts=True
    )
    calls = (together[pair] - 1) / (np.bincount(form[end - 1], minlength=len(forms))[head] + 1)
    genitive = connector == np.bincount(connector[pos[at] != Pos.CCONJ], minlength=1).argmax()
    kind = text.entities.kind
    recognised = (
        (kind[at] != Entity.NONE)
        & ~text.entities.begins[at]
        & ~text.entities.begins[start[1:][joinable]]
        & (kind[start[1:][joinable]] != Entity.NONE)
    )
    coordinates = pos[at] == Pos.CCONJ
    common_head = np.bincount(form, roles.ordinary, len(forms))[head] > 0
    logit = (
        -2.5
        + 6 * np.minimum(calls, 0.4) * ~coordinates
        + 2 * genitive
        + 2.5 * recognised
        + 5 * particle * ~roles.stop[at]
        + 0.5 * common_head
        - 0.5 * coordinates
    )
    joins = np.zeros(len(first))
    joins[joinable] = 1 / (1 + np.exp(-logit))
    return joins


def numbered(text: Text, roles: Roles, names: Proposals) -> Iterator[Proposals]:
    """Names with the number beside them: "Apollo 9", "1948 Summer Olympics"."""
    forms, form = text.tokens.forms, text.tokens.form
    year = before(spelled(forms, r"^(1\d|20)\d\d$")[form]) & ~roles.opens & roles.capital
    dated = year[names.start]
    yield propose(Evidence.NAME, names.start[dated] - 1, names.end[dated], names.belief[dated] * 0.5)
    digits = spelled(forms, r"^\d+$")[form] & ~roles.opens & ~after(roles.word & ~roles.function)
    serial = (after(digits) & roles.capital & (text.entities.kind != Entity.DATE))[names.end - 1]
    yield propose(Evidence.NAME, names.start[serial], names.end[serial] + 1, names.belief[serial] * 0.4)
