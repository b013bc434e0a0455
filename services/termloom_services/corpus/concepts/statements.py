"""The places where a text says that one thing is a kind of another: Hearst's patterns and their kin."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from termloom_services.annotation import Pos, has_pos
from termloom_services.corpus.concepts.definitions import Definitions
from termloom_services.corpus.concepts.predications import find_predications
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.coordination import REACH, Coordination, Separator
from termloom_services.corpus.cues import COMMAS, QUOTES


class Pattern(IntEnum):
    SUCH_AS = 0  # metals such as tin
    INCLUDING = auto()  # metals, including tin
    AND_OTHER = auto()  # tin and other metals
    DEFINITION = auto()  # The genus in the term's definition.
    IS_A = auto()  # Tin is a metal.
    IS_THE = auto()  # Tin is the metal that …
    APPOSITION = auto()  # tin, a metal,
    TITLE = auto()  # the poet Homer
    LABEL = auto()  # the work_mem parameter
    COMPOUND = auto()  # the metal tin; the oak tree


@dataclass(frozen=True)
class Statements:
    """Some of one pattern."""

    pattern: Pattern
    narrower: np.ndarray  # A term.
    start: np.ndarray  # The tokens of the broader phrase.
    core_end: np.ndarray
    end: np.ndarray
    doubts: dict[str, np.ndarray]  # Signs that the pattern has caught the wrong phrase.


def find_statements(
    wording: Wording, coordination: Coordination, definitions: Definitions
) -> Iterator[Statements]:
    lists = _Neighbours(wording, coordination)
    yield from _examples_after(wording, lists)
    yield from _examples_before(wording, lists)
    yield from _predicates(wording, lists, definitions)
    yield _appositions(wording, lists)
    yield from _juxtapositions(wording)


class _Neighbours:
    """For each phrase, the next and the previous one in its list, and the Separator after it."""

    def __init__(self, wording: Wording, coordination: Coordination) -> None:
        token, separator = coordination.following(wording.phrases.end)
        following = np.searchsorted(wording.phrases.start, wording.phrases.end)
        reached = wording.start[following] == token
        following[~reached] = wording.starting(token[~reached])
        self.next = np.append(np.where(separator > 0, following, -1), -1)
        self.separator = np.append(separator, 0) * (self.next >= 0)
        self.previous = np.full(len(self.next), -1)
        self.previous[self.next] = np.arange(len(self.next))
        self.previous[-1] = -1


def _stated(
    wording: Wording, pattern: Pattern, term: np.ndarray, broad: np.ndarray, **doubts: np.ndarray
) -> Statements:
    kept = (term >= 0) & (broad >= 0)
    broad = broad[kept]
    return Statements(
        pattern,
        term[kept],
        wording.start[broad],
        wording.core_end[broad],
        wording.end[broad],
        {name: doubt[kept] for name, doubt in doubts.items()},
    )


def _goes_on(wording: Wording, phrase: np.ndarray) -> np.ndarray:
    """It is only the start of a phrase: "the king of Spain", "the king's son"."""
    return wording.cues.among({*wording.language.genitives, "'s", "’s", "'", "-"}, wording.end[phrase])


def _governed(wording: Wording, phrase: np.ndarray) -> np.ndarray:
    """The phrase before "of" or "in" and this one, which a cue beside this one may speak of instead."""
    at = wording.cues.past(wording.language.articles, wording.start[phrase] - 1, -1)
    earlier = np.where((wording.cues.pos[at] == Pos.ADP) & (phrase >= 0), wording.ending(at), -1)
    language = wording.language
    return np.where(
        wording.is_one_of(language.kind_nouns | language.measures, wording.head[earlier]), -1, earlier
    )


def _examples_after(wording: Wording, lists: _Neighbours) -> Iterator[Statements]:
    cues, language = wording.cues, wording.language
    listed = sorted(language.broader_first | language.loosely_broader_first)
    every = cues.find(listed).longest()
    loose = np.isin(listed, list(language.loosely_broader_first))[every.phrase]
    for pattern, found in ((Pattern.SUCH_AS, every.take(~loose)), (Pattern.INCLUDING, every.take(loose))):
        broad = wording.ending(cues.past({*COMMAS, *QUOTES, "(", "（"}, found.start - 1, -1) + 1)
        item = wording.starting(cues.past({*language.articles, *QUOTES, *COMMAS}, found.end))
        item[cues.sentence[wording.start[broad]] != cues.sentence[wording.start[item]]] = -1
        rival = _governed(wording, broad)
        rivalled = (rival >= 0) & wording.is_plural(wording.head[rival])
        singular = ~wording.is_plural(wording.head[broad])
        broad = np.where(rivalled & singular, rival, broad)
        shared = lists.previous[broad] >= 0
        arrived = np.full(len(item), Separator.NONE)
        for _ in range(REACH):
            ends = lists.next[item] < 0
            yield _stated(
                wording,
                pattern,
                wording.term[item],
                broad,
                singular=singular & ~rivalled,
                rivalled=rivalled,
                shared=shared,
                goes_on=_goes_on(wording, item),
                stray=ends & (arrived == Separator.COMMA),
                alone=ends & (arrived == Separator.NONE),
                prep=cues.pos[wording.end[item]] == Pos.ADP,
            )
            closed = (arrived == Separator.CONJUNCTION) & (lists.separator[item] != Separator.CONJUNCTION)
            arrived, item = lists.separator[item], np.where(closed, -1, lists.next[item])


def _examples_before(wording: Wording, lists: _Neighbours) -> Iterator[Statements]:
    cues = wording.cues
    found = cues.find(wording.language.broader_last).longest()
    broad = wording.genus_after(found.end)
    item = wording.ending(cues.past({*COMMAS, *QUOTES}, found.start - 1, -1) + 1)
    item[cues.sentence[wording.start[item]] != cues.sentence[found.start]] = -1
    for step in range(REACH):
        first = lists.previous[item] < 0
        yield _stated(
            wording,
            Pattern.AND_OTHER,
            wording.term[item],
            broad,
            singular=~wording.is_plural(wording.head[broad]),
            goes_on=_goes_on(wording, broad),
            rivalled=_governed(wording, item) >= 0,
            stray=first
            & (step > 0)
            & (cues.pos[cues.past(wording.language.articles, wording.start[item] - 1, -1)] == Pos.ADP),
        )
        item = lists.previous[item]


def _predicates(wording: Wording, lists: _Neighbours, definitions: Definitions) -> Iterator[Statements]:
    cues, found = wording.cues, find_predications(wording)
    defined = np.full(len(wording.terms), -1)
    defined[definitions.term] = definitions.sentence
    defines = defined[found.term] == found.sentence
    nominal = found.indefinite | found.definite
    pattern = np.select(
        [defines & nominal, found.indefinite, found.definite],
        [Pattern.DEFINITION, Pattern.IS_A, Pattern.IS_THE],
        -1,
    )
    # "a statesman and lawyer"
    second = np.where(
        wording.start[lists.next[found.genus]] == wording.end[found.genus] + 1, lists.next[found.genus], -1
    )
    second[lists.separator[found.genus] != Separator.CONJUNCTION] = -1
    for one in (Pattern.DEFINITION, Pattern.IS_A, Pattern.IS_THE):
        for genus in (found.genus, second):
            yield _stated(
                wording,
                one,
                np.where(pattern == one, found.term, -1),
                genus,
                goes_on=_goes_on(wording, genus),
                particular=found.particular & ~defines,
                shared=second >= 0,
                past=found.past & ~wording.is_name[found.term],
            )
    # In a list of definitions, the explanation opens with the genus.
    entry = np.flatnonzero(~np.isin(definitions.term, found.term[defines]))
    sentence, tokens = definitions.sentence[entry], wording.text.tokens
    first = tokens.sentence_starts[sentence]
    inline = wording.term[wording.starting(first)] == definitions.term[entry]
    first = np.where(inline, wording.end[wording.starting(first)] + 1, first)
    genus = np.where(cues.among(wording.language.indefinite_articles, first), wording.genus_after(first), -1)
    yield _stated(
        wording, Pattern.DEFINITION, definitions.term[entry], genus, goes_on=_goes_on(wording, genus)
    )


def _appositions(wording: Wording, lists: _Neighbours) -> Statements:
    cues, end = wording.cues, wording.phrases.end
    item = np.flatnonzero(
        cues.among({*COMMAS, "("}, end) & cues.among(wording.language.indefinite_articles, end + 1)
    )
    start = wording.start[item]
    item = item[(lists.previous[item] < 0) & ~cues.among(wording.language.indefinite_articles, start - 1)]
    genus = wording.genus_after(wording.end[item] + 1)
    after, term = wording.end[genus], wording.term[item]
    opening = cues.past(wording.language.articles, wording.start[item] - 1, -1)
    fronted = (cues.pos[opening] == Pos.ADP) & (cues.sentence[opening - 1] != cues.sentence[opening])
    genus[fronted | (lists.separator[genus] == Separator.CONJUNCTION) | (cues.pos[after] == Pos.AUX)] = -1
    return _stated(
        wording,
        Pattern.APPOSITION,
        term,
        genus,
        goes_on=_goes_on(wording, genus),
        rivalled=_governed(wording, item) >= 0,
        common=~(wording.is_name[term] | wording.is_identifier[term]),
        verb=cues.pos[after] == Pos.VERB,
        prep=cues.pos[opening] == Pos.ADP,
    )


def _juxtapositions(wording: Wording) -> Iterator[Statements]:
    """A name beside its kind, within one phrase or in two that touch."""
    cues, roles, phrases = wording.cues, wording.roles, wording.phrases
    touching = np.flatnonzero(phrases.end[:-1] == phrases.start[1:])
    touching = touching[~roles.opens[phrases.end[touching]] & ~wording.is_name[wording.term[touching]]]
    term = wording.term[touching + 1]
    yield _stated(
        wording,
        Pattern.TITLE,
        np.where(wording.is_name[term], term, -1),
        touching,
        goes_on=_goes_on(wording, touching + 1),
    )

    size = phrases.end - phrases.start
    some = np.flatnonzero((size > 1) & (size <= 4) & (wording.core_end[:-1] == phrases.end))
    some = some[cues.among(wording.language.definite_articles, phrases.start[some] - 1)]
    start, end = phrases.start[some], phrases.end[some]
    for last, (term, low, high) in enumerate(
        (
            (wording.term_of(start, start + 1), start + 1, end),
            (wording.term_of(end - 1, end), start, end - 1),
        )
    ):
        broad = wording.term_of(low, high)
        sound = (term >= 0) & (broad >= 0) & ~wording.is_name[broad] & ~wording.is_identifier[broad]
        sound &= has_pos(cues.pos[high - 1], Pos.NOUN, Pos.UNKNOWN) & ~wording.is_plural(high - 1)
        sound &= has_pos(cues.pos[end - 1 if last else start], Pos.NOUN, Pos.PROPN, Pos.X, Pos.UNKNOWN)
        named = wording.is_identifier[term] | (wording.is_name[term] & bool(last))
        for pattern, kept in (
            (Pattern.TITLE if last else Pattern.LABEL, sound & named),
            (Pattern.COMPOUND, sound & ~named),
        ):
            yield Statements(pattern, term[kept], low[kept], high[kept], high[kept], {})
