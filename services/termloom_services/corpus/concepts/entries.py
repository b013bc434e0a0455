"""Definition lists, known by their layout in any language: a term, then its explanation."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from termloom_services.annotation import Dep, Pos, has_pos
from termloom_services.arrays.masks import after, before, count_within
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.cues import following

DASHES = ("—", "–", "--", "-")
SEPARATORS = (":", "：", *DASHES)
_LONGEST_HEAD, _SHORTEST_EXPLANATION = 8, 3  # Words.
_NEAR, _CLOSE = 12, 3  # Sentences from one entry of a list to the next.
_SHORTEST_GLOSSARY = 5


@dataclass(frozen=True)
class Entries:
    """In the text's order. Headings above a paragraph look the same, and are among them."""

    term: np.ndarray
    first: np.ndarray  # The entry's first token.
    sentence: np.ndarray  # The explanation's first.
    start: np.ndarray  # Its first token.
    nominal: np.ndarray  # It is a noun phrase with its article: "A row of a table."
    verbal: np.ndarray  # It lacks a subject: "Returns the row."
    clause: np.ndarray  # It is a whole clause, as a paragraph under its heading would be.
    is_code: np.ndarray  # The term has arguments, as a function's signature has, or is a keyword.
    listed: np.ndarray  # It is one of three or more in a row.
    packed: np.ndarray  # And those are alike in layout, with short explanations.
    in_glossary: np.ndarray  # Its list is sorted, and most explanations are noun phrases.
    rivals: np.ndarray  # How often the term heads another explanation.


def find_entries(wording: Wording) -> Entries:
    cues, roles, tokens = wording.cues, wording.roles, wording.text.tokens
    sentence = np.flatnonzero(tokens.opens_block)
    first, end = tokens.sentence_starts[sentence], tokens.sentence_starts[sentence + 1]
    marks = cues.among({*SEPARATORS, "(", "（"})
    marks[: len(roles.glued)] &= ~(roles.hyphen & (roles.glued | roles.opens))
    mark = np.minimum(following(marks, first), end)
    bracket = cues.among("(（", mark) & (mark < end)
    inline = ~bracket & (mark < end - 1)
    ends_line = after(tokens.opens_block)[sentence] | (sentence == len(tokens.opens_block) - 1)
    alone = ~inline & ends_line & ~np.isin(sentence + 1, tokens.document_starts)
    alone &= np.where(bracket, cues.among(")）", end - 1), ~cues.fit("^[.!?。,;]$", end - 1))
    term = wording.term_of(first, mark)
    called = bracket & roles.glued.take(mark, mode="clip")
    last = wording.term_of(mark - 1, mark)  # "class Counter(items)", "exception KeyError"
    declared = alone & (mark - first == 2) & (called | wording.is_identifier[last]) & cues.is_small(first)
    term = np.where(declared, last, term)
    is_code = called | declared | wording.is_keyword(term, mark - 1)

    sentence = sentence + alone
    start, stop = np.where(alone, end, mark + 1), tokens.sentence_starts[sentence + 1]
    complete = cues.fit("[.。।]$", stop - 1) | (inline & ends_line)
    shaped = (inline | alone) & complete & (mark - first <= _LONGEST_HEAD) & cues.fit(r"[\pL_]", first)
    shaped &= ~cues.fit(r"^[\pN+(]|^www\.|://", start) & ~cues.fit(r"^www\.|://", first)
    words = count_within(roles.word, start.clip(max=stop), stop)
    kept = np.flatnonzero(shaped & (words >= np.maximum(_SHORTEST_EXPLANATION, (stop - start) / 2)))
    term, sentence, start = term[kept], sentence[kept], start[kept]
    rivals = np.bincount(term + 1, ~wording.text.repeated[sentence])[term + 1].clip(1) - 1
    nominal, verbal, clause = _shapes(wording, start, stop[kept])
    lists = _lists(wording, first[kept], sentence, nominal, inline[kept])
    found = term, first[kept], sentence, start, nominal, verbal, clause, is_code[kept], *lists, rivals
    return Entries(*(column[term >= 0] for column in found))


def _shapes(
    wording: Wording, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cues, parses, articles = wording.cues, wording.text.parses, wording.language.articles
    subject = np.flatnonzero(np.isin(parses.dep, (Dep.NSUBJ, Dep.NSUBJ_PASS)))
    subject = subject[parses.dep[subject + parses.head[subject]] == Dep.ROOT]
    clause = np.searchsorted(subject, start + 1) < np.searchsorted(subject, end)
    unparsed = np.flatnonzero(parses.dep[start] == Dep.NONE)
    relative = cues.among(wording.language.relative_pronouns - articles) | (cues.pos == Pos.SCONJ)
    main_end = np.minimum(following(relative, start[unparsed]), end[unparsed])
    clause[unparsed] = following(cues.pos == Pos.AUX, start[unparsed]) < main_end
    clause |= cues.pos[wording.end[wording.phrase_after(start)]] == Pos.AUX
    # Taggers take the first word of "Sets the limit" for a noun.
    verbal = cues.among(articles, start + 1) & has_pos(cues.pos[start], Pos.NOUN, Pos.PROPN)
    verbal |= cues.pos[start] == Pos.VERB
    return cues.among(articles, start) & ~clause, verbal, clause & ~verbal


def _lists(
    wording: Wording, first: np.ndarray, sentence: np.ndarray, nominal: np.ndarray, inline: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether each entry is listed, packed, and in a glossary."""
    cues, articles = wording.cues, wording.language.articles
    document = wording.text.tokens.document_of(sentence)
    near = (document == before(document)) & (sentence - before(sentence) <= _NEAR)
    near[:1] = False
    run = np.cumsum(~near)
    rank = pc.rank(cues.spellings.take(cues.spelling[first]), tiebreaker="first").to_numpy()
    size, rising = np.bincount(run), np.bincount(run, near & (rank > before(rank)))
    varied = np.bincount(run, cues.spelling[first] != before(cues.spelling[first])) >= size / 2
    explained = np.bincount(run, nominal) >= 0.5 * size * bool(articles)
    glossary = (size >= _SHORTEST_GLOSSARY) & (rising >= 0.85 * (size - 1)) & explained & varied
    pack = np.cumsum(~(near & (sentence - before(sentence) <= _CLOSE) & (inline == before(inline))))
    return (size >= 3)[run], (np.bincount(pack) >= 3)[pack], glossary[run]
