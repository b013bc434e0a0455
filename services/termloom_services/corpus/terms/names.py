"""Names: the analyzer's entities, titles, and capitalised words with the small words that join them."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from termloom_services.annotation import Entity, Pos, Text, has_pos
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.masks import after, before, runs, trimmed
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.terms.proposals import Evidence, Proposals, propose
from termloom_services.corpus.terms.roles import Roles

_MOST_RUNS = 4
_TITLE_IN_NAME = 0.25  # The chance that the recogniser cut a name short.


def entities(text: Text, roles: Roles) -> Proposals:
    named = ~np.isin(text.entities.kind, (Entity.NONE, Entity.DATE, Entity.QUANTITY)) & roles.counted
    # Recognisers run through lists far more often than a name holds a comma.
    named &= ~regex_mask(text.tokens.forms, "^[,;()、，]$")[text.tokens.form] | after(
        roles.glued & roles.number
    )
    start, end = runs(named, text.entities.begins | roles.opens)
    article = roles.function & (~roles.capital | roles.opens)
    solid = (roles.word | roles.number) & ~article & ~roles.possessive
    return propose(Evidence.ENTITY, *trimmed(start, end, solid, solid))


def titles(text: Text, roles: Roles) -> Proposals:
    forms, form = text.tokens.forms, text.tokens.form
    opening, closing = regex_mask(forms, '^[《「『“„«"]$'), regex_mask(forms, '^[》」』”“»"]$')
    marks = np.flatnonzero((opening | closing)[form] & roles.counted)
    left, right = marks[:-1], marks[1:]
    paired = opening[form[left]] & closing[form[right]] & (np.diff(text.tokens.sentence_of(marks)) == 0)
    titled = regex_mask(forms, "^《$")[form[left]] | (roles.capital[left + 1] & roles.capital[right - 1])
    return propose(Evidence.TITLE, left[paired & titled] + 1, right[paired & titled])


def slashed(text: Text, roles: Roles) -> Proposals:
    """Symbols that a slash makes one name of: "PL/pgSQL", "TCP/IP", "I/O"."""
    forms, form = text.tokens.forms, text.tokens.form
    symbol = regex_mask(forms, r"^\p{Lu}$|.\p{Lu}")[form] & roles.counted
    slash = regex_mask(forms, "^/$")[form] & roles.glued & before(symbol) & after(symbol & roles.glued)
    return propose(Evidence.NAME, *runs(slash | before(slash) | after(slash), ~roles.glued))


def capitalised(text: Text, roles: Roles) -> Iterator[Proposals]:
    """Runs of capitalised words, alone and joined, each with the chance that a name has just its bounds."""
    noun = text.tags.pos == Pos.NOUN
    member = roles.capital & roles.counted & ~(roles.opens & (roles.ordinary | roles.function))
    if np.count_nonzero(noun & roles.capital) > np.count_nonzero(noun) / 2:  # As in German.
        member &= ~noun | (text.entities.kind != Entity.NONE) | before(member & roles.ordinary)
    member |= roles.hyphen & roles.glued & after(roles.glued) & before(member) & after(member)
    small = roles.function & roles.ordinary & ~before(member)
    start, end = trimmed(*runs(member, roles.opens | roles.after_title), roles.word, roles.word & ~small)
    start, end = start[end > start], end[end > start]
    joins = _joins(text, roles, start, end)
    reach = 1 - before(joins)
    for extra in range(min(_MOST_RUNS, len(start))):
        yield propose(Evidence.NAME, start[: len(reach)], end[extra:], reach * (1 - joins[extra:]))
        reach = (reach * joins[extra:])[:-1]


def numbered(text: Text, roles: Roles, names: Proposals) -> Iterator[Proposals]:
    """Names with the number beside them: "1948 Summer Olympics", "Apollo 9"."""
    forms, form = text.tokens.forms, text.tokens.form
    start, end, belief = names.start, names.end, names.belief
    dated = regex_mask(forms, r"^(1\d|20)\d\d$")[form[start - 1]] & roles.capital[start] & ~roles.opens[start]
    yield propose(Evidence.NAME, start[dated] - 1, end[dated], 0.5 * belief[dated])
    serial = regex_mask(forms, r"^\d+$")[form.take(end, mode="clip")] & ~roles.opens.take(end, mode="wrap")
    serial &= roles.capital[end - 1] & (text.entities.kind[end - 1] != Entity.DATE)
    serial &= ~roles.word.take(end + 1, mode="clip") | roles.function.take(end + 1, mode="clip")
    yield propose(Evidence.NAME, start[serial], end[serial] + 1, 0.4 * belief[serial])


def _joins(text: Text, roles: Roles, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The chance that each run forms one name with the next, as in "Bank of England"."""
    forms, form, pos = text.tokens.forms, text.tokens.form, text.tags.pos
    short = regex_mask(forms, r"^(\p{Ll}{1,3}|&|['’]s?|\p{Ll}['’])$")[form]
    small = ((short & ~has_pos(pos, Pos.VERB, Pos.AUX, Pos.PRON)) | (pos == Pos.ADP)) & ~roles.opens
    at, following = end[:-1], start[1:]
    adjacent = (at == following) & ~roles.opens[following]
    joinable = small[at] & small[following - 1] & np.isin(following - at, (1, 2)) & ~roles.opens[following]
    at, following = at[joinable], following[joinable]
    connector, head = form[at], form[at - 1]

    # Particles such as "van" hardly stand anywhere else.
    particle = np.bincount(connector)[connector] / (roles.frequency[connector] + 1) * ~roles.stop[at]
    # Heads such as "University" and "Award" call for their connector.
    _, pair, together = np.unique(pair_keys(head, connector), return_inverse=True, return_counts=True)
    coordinates = pos[at] == Pos.CCONJ
    calls = (together[pair] - 1) / (np.bincount(form[end - 1])[head] + 1) * ~coordinates
    genitive = connector == np.bincount(connector[~coordinates], minlength=1).argmax()
    continued = (text.entities.kind != Entity.NONE) & ~text.entities.begins
    odds = -2.5 + 6 * np.minimum(calls, 0.4) + 5 * particle + 2 * genitive - 0.5 * coordinates
    odds += 2.5 * (continued[at] & continued[following]) + 0.5 * roles.ordinary[at - 1]
    joins = np.zeros(len(start), np.float32)
    joins[:-1][joinable] = expit(odds)
    joins[:-1][adjacent] = _TITLE_IN_NAME
    return joins
