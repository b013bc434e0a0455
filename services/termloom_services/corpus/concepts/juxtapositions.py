"""A term right beside its kind: "the poet Homer", "the work_mem parameter", "the city of Rome"."""

from collections.abc import Iterator

import numpy as np

from termloom_services.annotation import Entity, Pos, has_pos
from termloom_services.corpus.concepts.statements import Pattern, Statements, stated
from termloom_services.corpus.concepts.wording import Wording

_LONGEST = 5  # Tokens.


def find_juxtapositions(wording: Wording) -> Iterator[Statements]:
    yield from _of_two_phrases(wording)
    cues, phrases = wording.cues, wording.phrases
    size = phrases.end - phrases.start
    some = np.flatnonzero((size > 1) & (size <= _LONGEST) & (wording.core_end[:-1] == phrases.end))
    some = some[cues.among(wording.language.definite_articles, phrases.start[some] - 1)]
    for cut in range(1, _LONGEST):
        some = some[size[some] > cut]
        start, end = phrases.start[some], phrases.end[some]
        yield from _of_one_phrase(wording, (start + cut, end), (start, start + cut), kind_first=True)
        yield from _of_one_phrase(wording, (start, start + cut), (start + cut, end), kind_first=False)


def _of_two_phrases(wording: Wording) -> Iterator[Statements]:
    cues, language, phrases = wording.cues, wording.language, wording.phrases
    gap = phrases.start[1:] - phrases.end[:-1]
    first = np.flatnonzero((gap <= 1) & wording.is_name[phrases.phrase[1:]])
    first = first[cues.sentence[phrases.start[first]] == cues.sentence[phrases.start[first + 1]]]
    first = first[~wording.is_name[wording.term[first]] & wording.roles.capital[phrases.start[first + 1]]]
    touching = first[(gap[first] == 0) & cues.fit("...", phrases.start[first + 1])]
    # "The poets Homer and Virgil", but not "The Project thanks Ann".
    several = (wording.lists.next[touching + 1] >= 0) & cues.is_small(wording.start[touching])
    touching = touching[several | ~wording.is_plural(wording.head[touching]) | language.capitalises_nouns]
    person = wording.terms.kind[wording.term[touching + 1]] == Entity.PERSON
    touching = touching[person | cues.among(language.definite_articles, wording.start[touching] - 1)]
    yield stated(
        wording, Pattern.TITLE, wording.term[touching + 1], touching, 0.5 * wording.goes_on(touching + 1)
    )
    linked = first[cues.among(language.genitives, phrases.end[first]) & (gap[first] == 1)]
    linked = linked[cues.among(language.definite_articles, wording.start[linked] - 1)]
    yield stated(wording, Pattern.KIND_OF, wording.term[linked + 1], linked)


def _of_one_phrase(
    wording: Wording,
    item: tuple[np.ndarray, np.ndarray],
    kind: tuple[np.ndarray, np.ndarray],
    *,
    kind_first: bool,
) -> Iterator[Statements]:
    cues, roles, (start, end) = wording.cues, wording.roles, kind
    term, broad = wording.term_of(*item), wording.term_of(*kind)
    sound = (term >= 0) & (broad >= 0) & ~wording.is_name[broad] & ~wording.is_identifier[broad]
    sound &= ~roles.glued[np.maximum(start, item[0])] & ~cues.fit(r"\pN", start)
    sound &= has_pos(cues.pos[end - 1], Pos.NOUN, Pos.PROPN, Pos.UNKNOWN) & ~wording.is_plural(end - 1)
    sound &= (
        has_pos(cues.pos[item[1] - 1], Pos.NOUN, Pos.PROPN, Pos.X, Pos.UNKNOWN) | wording.is_identifier[term]
    )
    sound &= cues.fit("...", item[0])  # Not "the group II".
    common = ~roles.capital[end - 1] | wording.language.capitalises_nouns
    marked = common & (
        wording.is_identifier[term] | (wording.is_name[term] & roles.capital[item[0]] & kind_first)
    )
    strong, weak = (Pattern.TITLE, Pattern.KIND_FIRST) if kind_first else (Pattern.LABEL, Pattern.KIND_LAST)
    for pattern, kept in ((strong, sound & marked), (weak, sound & ~marked)):
        yield Statements(pattern, term[kept], start[kept], end[kept], end[kept], np.zeros(kept.sum()))
