"""Sentences that open with a term and say what it is: "In music, a fugue (Italian: fuga) is a …"."""

from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import best_of
from termloom_services.arrays.masks import running_total
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.cues import COMMAS, QUOTES, following
from termloom_services.corpus.matching import Matches

_LONGEST_LABEL = 4  # Tokens before the colon of "BACKGROUND AND AIMS:".
_LONGEST_FRAME = 8  # Tokens before the comma of "In Greek mythology,".


@dataclass(frozen=True)
class Predications:
    """At most one a sentence."""

    sentence: np.ndarray
    first: np.ndarray  # Its first token, after any label.
    term: np.ndarray  # The subject.
    start: np.ndarray  # The subject's tokens.
    end: np.ndarray
    verb: np.ndarray  # Its position among those asked for.
    rest: np.ndarray  # The token after the verb.
    genus: np.ndarray  # The noun phrase that follows the verb.
    indefinite: np.ndarray  # "a" follows the verb, or a plural without an article.
    definite: np.ndarray  # "the" follows the verb.
    particular: np.ndarray  # "The result is …" speaks of one that was mentioned before.
    generic: np.ndarray  # "A tuple is …" speaks of all.
    framed: np.ndarray  # An opening phrase limits it.
    glossed: np.ndarray  # Other names or a remark follow the subject.
    variable: np.ndarray  # It speaks of something that the word only names: "file is a path".


def find_predications(wording: Wording, verbs: list[str], links: Matches | None = None) -> Predications:
    """`links` are the verbs' occurrences, or what stands for them."""
    cues, language, roles = wording.cues, wording.language, wording.roles
    found = _outermost(wording, cues.find(verbs).longest() if links is None else links)
    sentence = cues.sentence[found.start]
    first = wording.text.tokens.sentence_starts[sentence]
    colon = following(cues.among(":："), first)
    first = np.where(
        (colon < np.minimum(found.start, first + _LONGEST_LABEL)) & roles.acronym[first], colon + 1, first
    )
    comma = following(cues.among(COMMAS), first)
    framed = has_pos(cues.pos[first], Pos.ADP, Pos.ADV) & (
        comma < np.minimum(found.start, first + _LONGEST_FRAME)
    )
    opening = np.where(framed, comma + 1, first)
    generic, the = (
        cues.among(some, opening) for some in (language.indefinite_articles, language.definite_articles)
    )
    start = cues.past(QUOTES, opening + (generic | the))
    mention = the & cues.among(language.word_nouns, start) & (found.start > start + 1)
    start = np.minimum(cues.past(QUOTES, start + mention), found.start)
    end = np.minimum(
        following(cues.among({*COMMAS, *QUOTES, "(", "（", *language.or_words}), start), found.start
    )
    labelled = the & (end - start == 2) & cues.fit(r"^\p{Ll}", end - 1)  # "The os.path module"
    labelled &= wording.is_identifier[wording.term_of(start, start + 1)]
    term = wording.term_of(start, end - labelled)

    aside = cues.past(QUOTES, end)
    glossed = aside < found.start
    closed = cues.among({*COMMAS, ")", "）"}, found.start - 1)
    closed |= cues.among(language.or_words, aside) & (found.start - aside <= 4)
    closed &= ~cues.among(language.relative_pronouns, found.start - 1)
    # "A new function, f(), is …" is about f.
    closed &= ~(
        generic & cues.among(COMMAS, aside) & ~has_pos(cues.pos[aside + 1], Pos.ADV, Pos.CCONJ, Pos.VERB)
    )
    quality = (
        has_pos(cues.pos[start], Pos.ADJ, Pos.ADV, Pos.VERB) & language.capitalises_nouns
    )  # "Selten ist ein …"
    empty = (roles.stop[start] | roles.function[start] | quality) & (end - start == 1)
    kept = (term >= 0) & (closed | ~glossed) & (roles.word[start] | roles.number[start]) & ~empty

    rest = found.end + cues.among(language.usually_words, found.end)
    genus = wording.genus_after(rest)
    definite = cues.among(language.definite_articles, rest) | wording.is_one_of_many(rest)
    several = wording.is_plural(start if language.head_comes_first else end - 1)
    plural = (
        cues.among(language.plural_copulas, found.start) & wording.is_plural(wording.head[genus]) & ~definite
    )
    # Without tags, only its articles elsewhere tell a noun from a participle.
    noun = wording.takes_article[wording.term_of(rest, rest + 1)] & (cues.pos[rest] == Pos.UNKNOWN)
    plural &= has_pos(cues.pos[rest], Pos.ADJ, Pos.NOUN, Pos.PROPN) | noun
    bare, small = start == opening, cues.is_small(start) & (start == first)
    variable = bare & (
        (wording.is_countable[term] & ~several & ~glossed) | (small & wording.takes_article[term])
    )
    numbered = roles.ordinary[start] & cues.fit(r"^[\d.]+$", end - 1)  # "Paragraph 2"
    columns = {
        "sentence": sentence,
        "first": first,
        "term": term,
        "start": start,
        "end": end,
        "verb": found.phrase,
        "rest": rest,
        "genus": genus,
        "indefinite": cues.among(language.indefinite_articles, rest) | plural,
        "definite": definite,
        "particular": (the & ~mention & ~labelled & ~wording.is_name[term]) | numbered,
        "generic": generic | mention,
        "framed": framed,
        "glossed": glossed,
        "variable": variable | wording.is_keyword(term, end - 1),
    }
    return Predications(**{name: column[kept] for name, column in columns.items()})


def _outermost(wording: Wording, found: Matches) -> Matches:
    """The first of each sentence that is outside brackets."""
    cues, text = wording.cues, wording.text
    depth = running_total(cues.among("(（[").astype(np.int8) - cues.among(")）]"))
    sentence = cues.sentence[found.start]
    outside = depth[found.start] == depth[text.tokens.sentence_starts[sentence]]
    found = found.take(outside & ~text.repeated[sentence])
    return found.take(best_of(cues.sentence[found.start], -found.start))
