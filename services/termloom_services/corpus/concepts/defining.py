"""Chooses each term's definition. A wrong one is worse than none, so a candidate needs several good signs."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from termloom_services.annotation import Dep, Pos, Text, has_pos
from termloom_services.arrays.groups import best_of, pair_keys
from termloom_services.arrays.masks import count_within
from termloom_services.arrays.strings import strings
from termloom_services.corpus.concepts.definitions import Definitions
from termloom_services.corpus.concepts.entries import find_entries
from termloom_services.corpus.concepts.predications import find_predications
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.cues import COMMAS, QUOTES
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_shared.plain import Progress, no_progress

_ENOUGH = 2  # Points.
_LONGEST = 600  # Characters.

# Terms, the first token of each one's definition, and its points.
_Candidates = tuple[np.ndarray, np.ndarray, np.ndarray]


def find_definitions(
    text: Text, words: Words, terms: TermIndex, *, progress: Progress = no_progress
) -> Definitions:
    if not len(terms):
        return Definitions(np.zeros(0, np.int32), strings([]), np.zeros(0, np.int32))
    wording, tokens = Wording(text, words, terms), text.tokens
    progress(1, 2)
    term, start, points = map(np.concatenate, zip(*candidates(wording), strict=True))
    sentence = wording.cues.sentence[start]
    last = tokens.sentence_starts[sentence + 1] - 1
    sound = (points >= _ENOUGH) & (term >= 0) & ~text.repeated[sentence]
    sound &= pc.utf8_length(tokens.sentences.take(sentence)).to_numpy() <= _LONGEST
    sound &= ~wording.cues.among({":", "：", "?", "？", *COMMAS}, last)
    chosen = np.flatnonzero(sound)
    chosen = chosen[np.argsort(start[chosen], kind="stable")]
    chosen = chosen[best_of(term[chosen], points[chosen])]
    term, start, sentence = term[chosen], start[chosen], sentence[chosen]
    skipped = tokens.start[start] - tokens.start[tokens.sentence_starts[sentence]]
    written = zip(tokens.sentences.take(sentence).to_pylist(), skipped.tolist(), strict=True)
    return Definitions(term, strings([one[skip:] for one, skip in written]), sentence)


def candidates(wording: Wording) -> Iterator[_Candidates]:
    yield _predicated(wording)
    yield _named(wording)
    yield _listed(wording)


def _predicated(wording: Wording) -> _Candidates:
    """As in "A tuple is a row of a table"."""
    cues, language, tokens = wording.cues, wording.language, wording.text.tokens
    found = find_predications(wording)
    term, sentence, genus = found.term, found.sentence, found.genus
    first, end = tokens.sentence_starts[sentence], tokens.sentence_starts[sentence + 1]
    name = wording.is_name[term] | wording.is_identifier[term]
    titled = _is_titled(wording, term, sentence)
    nominal = (genus >= 0) & (found.indefinite | found.definite)
    opening_end = np.maximum(wording.core_end[genus], found.rest)
    points = np.select([found.explicit, nominal & found.indefinite, nominal], [2.0, 1.5, 0.5], -9)
    points += 3 * titled + 0.5 * tokens.opens_block[sentence] + 0.5 * found.generic + 0.5 * found.glossed
    points += _at_home(wording, term, sentence)
    points -= 2 * (found.particular & ~titled) + 0.5 * found.framed + found.past * np.where(name, 0.5, 3)
    points -= 2 * (wording.is_one_of(language.vague_nouns, wording.head[genus]) & ~found.explicit)
    points -= 1.5 * (count_within(cues.among(language.appraisals), found.rest, opening_end) > 0)
    points -= 2 * (count_within(cues.among(language.back_references), first, opening_end + 1) > 0)
    points -= 1 * (end - opening_end < 3)
    return term, first, points


def _named(wording: Wording) -> _Candidates:
    """As in "A row of a table is called a tuple"."""
    cues, language, tokens = wording.cues, wording.language, wording.text.tokens
    found = cues.find(language.naming_cues).longest()
    phrase = wording.starting(cues.past({*language.articles, *QUOTES}, found.end))
    found, phrase = found.take(phrase >= 0), phrase[phrase >= 0]
    term, sentence = wording.term[phrase], cues.sentence[found.start]
    first, end = tokens.sentence_starts[sentence], tokens.sentence_starts[sentence + 1]
    points = 2.0 + _at_home(wording, term, sentence)
    points -= 2 * (cues.past(QUOTES, wording.end[phrase]) < end - 1)
    points -= 2 * (found.start - first < 5)
    points -= 3 * (count_within(cues.among(language.back_references), first, found.start) > 0)
    return term, first, points


def _listed(wording: Wording) -> _Candidates:
    """As in "Tuple: a row of a table"."""
    cues, language, text = wording.cues, wording.language, wording.text
    found = find_entries(wording)
    term, sentence, start = found.term, found.sentence, found.start
    end = text.tokens.sentence_starts[sentence + 1]
    parses = text.parses
    subject = np.flatnonzero(np.isin(parses.dep, (Dep.NSUBJ, Dep.NSUBJ_PASS)))
    subject = subject[parses.dep[subject + parses.head[subject]] == Dep.ROOT]
    clause = np.searchsorted(subject, start + 1) < np.searchsorted(subject, end)
    clause |= cues.pos[wording.end[wording.phrase_after(start)]] == Pos.AUX
    article = cues.among(language.articles, start)
    verbal = (cues.pos[start] == Pos.VERB) | (
        cues.among(language.articles, start + 1) & has_pos(cues.pos[start], Pos.NOUN, Pos.PROPN)
    )
    identifier = wording.is_identifier[term]
    points = 1.0 * found.listed + 2 * found.alphabetical + _at_home(wording, term, sentence)
    points += np.select(
        [article & ~clause, verbal & ~clause, clause], [1, 0.5, -2], -0.5 * parses.covered[sentence]
    )
    points += 1.0 * identifier - 2 * (found.called & ~identifier)
    points -= np.log2(1 + found.rivals) * np.where(identifier, 0.25, 1)
    points -= 2 * cues.among(language.back_references, start)
    return term, start, points


def _is_titled(wording: Wording, term: np.ndarray, sentence: np.ndarray) -> np.ndarray:
    """The line above is the term alone, and opens the document."""
    tokens, above = wording.text.tokens, (sentence - 1).clip(0)
    title = wording.term_of(tokens.sentence_starts[above], tokens.sentence_starts[above + 1])
    return (title == term) & np.isin(above, tokens.document_starts) & (sentence > 0)


def _at_home(wording: Wording, term: np.ndarray, sentence: np.ndarray) -> np.ndarray:
    """From -1 to 0.5. A word that is mostly used elsewhere may have a local sense here."""
    terms, tokens = wording.terms, wording.text.tokens
    document = tokens.document_of(sentence)
    bounds = (tokens.sentence_starts[tokens.document_starts[document + step]] for step in (0, 1))
    keys = pair_keys(terms.owner(), terms.start)
    low, high = (np.searchsorted(keys, pair_keys(term.clip(0), bound)) for bound in bounds)
    share = (high - low) / wording.count[term].clip(1)
    return np.select([(share >= 0.2) | (high - low >= 10), (share >= 0.02) | (high - low >= 4)], [0.5, 0], -1)
