"""Lists of examples beside their kind: "metals such as tin and lead", "tin, lead and other metals"."""

from collections.abc import Iterator

import numpy as np

from termloom_services.annotation import Pos
from termloom_services.corpus.concepts.statements import Pattern, Statements, stated
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.coordination import REACH, Separator
from termloom_services.corpus.cues import COMMAS, QUOTES
from termloom_services.corpus.matching import Matches

_LONGEST_LIST = 2 * REACH


def find_examples(wording: Wording) -> Iterator[Statements]:
    cues, language = wording.cues, wording.language
    listed = sorted(language.broader_first | language.loosely_broader_first)
    found = cues.find(listed).longest()
    loose = np.isin(listed, list(language.loosely_broader_first))[found.phrase]
    yield from _after(wording, Pattern.SUCH_AS, found.take(~loose))
    yield from _after(wording, Pattern.INCLUDING, found.take(loose))
    yield from _after(wording, Pattern.ENUMERATION, cues.find([":", "：", "(", "（", "—", *language.copulas]))
    yield from _before(wording, cues.find(language.broader_last).longest())


def _after(wording: Wording, pattern: Pattern, found: Matches) -> Iterator[Statements]:
    cues, lists = wording.cues, wording.lists
    kind = wording.ending(cues.past({*COMMAS, *QUOTES, "(", "（"}, found.start - 1, -1) + 1)
    item = wording.starting(cues.past({*wording.language.articles, *QUOTES, *COMMAS, ":"}, found.end))
    kept = (
        (kind >= 0) & (item >= 0) & (cues.sentence[wording.start[kind]] == cues.sentence[wording.start[item]])
    )
    if pattern == Pattern.ENUMERATION:
        kept &= wording.is_plural(wording.head[kind]) & (lists.next[item] >= 0)
        kept &= ~wording.roles.acronym.take(wording.head[kind], mode="clip")  # "RESULTS: "
        kept &= (lists.next[lists.next[item]] >= 0) | cues.among(":：(（", found.start)
    kind, item = kind[kept], item[kept]

    # In "diseases of the heart, such as angina", the plural tells which noun is meant.
    rival = wording.governor(kind)
    rivalled = (rival >= 0) & wording.is_plural(wording.head[rival])
    singular = ~wording.is_plural(wording.head[kind])
    kind = np.where(rivalled & singular, rival, kind)
    doubts = 0.5 * rivalled + (singular & ~rivalled) + 0.25 * (lists.previous[kind] >= 0)
    arrived = np.full(len(item), Separator.NONE)
    for _ in range(_LONGEST_LIST):
        stray = (
            (lists.next[item] < 0) & (arrived == Separator.COMMA) & ~cues.among(")）.;", wording.end[item])
        )
        continued = 2 * wording.goes_on(item) + 0.5 * (cues.pos[wording.end[item]] == Pos.ADP)
        yield stated(wording, pattern, wording.term[item], kind, doubts, stray, continued)
        more = lists.next[item] >= 0
        more &= (arrived != Separator.CONJUNCTION) | (lists.separator[item] == Separator.CONJUNCTION)
        if not more.any():
            break
        arrived, item, kind, doubts = (
            lists.separator[item[more]],
            lists.next[item[more]],
            kind[more],
            doubts[more],
        )


def _before(wording: Wording, found: Matches) -> Iterator[Statements]:
    cues, lists = wording.cues, wording.lists
    kind = wording.genus_after(found.end)
    item = wording.ending(cues.past({*COMMAS, *QUOTES}, found.start - 1, -1) + 1)
    kept = (kind >= 0) & (item >= 0) & (cues.sentence[wording.start[item]] == cues.sentence[found.start])
    kind, item = kind[kept], item[kept]
    doubts = 0.5 * ~wording.is_plural(wording.head[kind]) + 1.5 * wording.goes_on(kind)
    for _ in range(_LONGEST_LIST):
        yield stated(wording, Pattern.AND_OTHER, wording.term[item], kind, doubts)
        more = lists.previous[item] >= 0
        if not more.any():
            break
        item, kind, doubts = lists.previous[item[more]], kind[more], doubts[more]
