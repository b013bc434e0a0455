"""Sentences that open with a term and say what it is: "In music, a fugue (Italian: fuga) is a …"."""

from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import best_of
from termloom_services.arrays.masks import running_total
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.cues import COMMAS, QUOTES

_LONGEST_FRAME = 8  # Tokens before the comma of "In Greek mythology,".


@dataclass(frozen=True)
class Predications:
    """At most one a sentence."""

    sentence: np.ndarray
    term: np.ndarray  # The subject.
    rest: np.ndarray  # The token after the verb.
    genus: np.ndarray  # The noun phrase that follows the verb.
    explicit: np.ndarray  # The verb is "refers to" or the like, not "is".
    past: np.ndarray
    indefinite: np.ndarray  # "a" follows the verb, or a plural without an article.
    definite: np.ndarray  # "the" follows the verb.
    particular: np.ndarray  # "The result is …" speaks of one that was mentioned before.
    generic: np.ndarray  # "A tuple is …" speaks of all.
    framed: np.ndarray  # An opening phrase limits it.
    glossed: np.ndarray  # Other names or a remark follow the subject.


def find_predications(wording: Wording) -> Predications:
    cues, language, text = wording.cues, wording.language, wording.text
    verbs = sorted(language.copulas | language.past_copulas | language.defining_cues)
    found = cues.find(verbs).longest()
    depth = running_total(cues.among("(（[").astype(np.int8) - cues.among(")）]"))
    sentence = cues.sentence[found.start]
    found = found.take(
        (depth[found.start] == depth[text.tokens.sentence_starts[sentence]]) & ~text.repeated[sentence]
    )
    found = found.take(best_of(cues.sentence[found.start], -found.start))
    sentence = cues.sentence[found.start]
    first = text.tokens.sentence_starts[sentence]

    comma = _next(cues.among(COMMAS), first)
    framed = has_pos(cues.pos[first], Pos.ADP, Pos.ADV) & (
        comma < np.minimum(found.start, first + _LONGEST_FRAME)
    )
    opening = np.where(framed, comma + 1, first)
    start = cues.past({*language.definite_articles, *language.indefinite_articles, *QUOTES}, opening)
    mention = cues.among(language.word_nouns, start) & (found.start > start + 1)
    start = cues.past(QUOTES, start + mention)
    end = np.minimum(_next(cues.among({*COMMAS, *QUOTES, "(", "（", *language.or_words}), start), found.start)
    aside = cues.past(QUOTES, end)
    glossed = aside < found.start
    closed = cues.among({*COMMAS, ")", "）"}, found.start - 1)
    closed |= cues.among(language.or_words, aside) & (found.start - aside <= 4)
    term = np.where(closed | ~glossed, wording.term_of(start, end), -1)
    at, roles = np.minimum(start, found.start), wording.roles
    term[
        ~(roles.word[at] | roles.number[at]) | ((roles.stop[at] | roles.function[at]) & (end - start == 1))
    ] = -1

    kept = np.flatnonzero(term >= 0)
    found, opening, end = found.take(kept), opening[kept], end[kept]
    rest = found.end + cues.among(language.usually_words, found.end)
    genus = wording.genus_after(rest)
    definite = cues.among(language.definite_articles, rest) | wording.is_one_of_many(rest)
    plural = wording.is_plural(wording.head[genus]) & wording.is_plural(end - 1)
    plural &= has_pos(cues.pos[rest], Pos.ADJ, Pos.NOUN, Pos.PROPN) | (wording.start[genus] == rest)
    return Predications(
        sentence=sentence[kept],
        term=term[kept],
        rest=rest,
        genus=genus,
        explicit=np.isin(verbs, list(language.defining_cues))[found.phrase],
        past=np.isin(verbs, list(language.past_copulas))[found.phrase],
        indefinite=cues.among(language.indefinite_articles, rest) | (plural & ~definite),
        definite=definite,
        particular=cues.among(language.definite_articles, opening)
        & ~mention[kept]
        & ~wording.is_name[term[kept]],
        generic=cues.among(language.indefinite_articles, opening) | mention[kept],
        framed=framed[kept],
        glossed=glossed[kept],
    )


def _next(mask: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """The first marked token from each one on."""
    marked = np.append(np.flatnonzero(mask), len(mask) - 1)
    return marked[np.searchsorted(marked, tokens)]
