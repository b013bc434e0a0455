"""Chooses each term's definition. A wrong one is worse than none, so a candidate needs several good signs."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from termloom_services.arrays.groups import best_of
from termloom_services.arrays.masks import after, count_within
from termloom_services.arrays.records import join_rows, take_rows
from termloom_services.arrays.strings import strings, take_chunked
from termloom_services.corpus.concepts.definitions import Definitions
from termloom_services.corpus.concepts.entries import DASHES, find_entries
from termloom_services.corpus.concepts.placement import Placement
from termloom_services.corpus.concepts.predications import Predications, find_predications
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.cues import COMMAS, QUOTES, following
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_shared.plain import Progress, no_progress

_ENOUGH = 2  # Points.
_LONGEST = 600  # Characters.

# Terms, the first token of each one's definition, and its points.
_Candidates = tuple[np.ndarray, np.ndarray, np.ndarray]


def find_definitions(corpus: SegmentedCorpus, *, progress: Progress = no_progress) -> Definitions:
    """In the whole corpus, an excerpt at a time."""
    best, best_points = Definitions(np.zeros(0, np.int32), strings([]), np.zeros(0, np.int32)), np.zeros(0)
    for excerpt in corpus.excerpts():
        if len(excerpt.terms):
            own, points = define(Wording(excerpt.text, excerpt.words, excerpt.terms))
            own = Definitions(excerpt.ids[own.term], own.text, excerpt.sentences.rows(own.sentence))
            both, points = join_rows([best, own]), np.append(best_points, points)
            rows = best_of(both.term, points)
            best, best_points = take_rows(both, rows), points[rows]
            progress(int(excerpt.documents.end[-1]), len(corpus.text.documents))
    return best


def define(wording: Wording) -> tuple[Definitions, np.ndarray]:
    """Those of one text, and their points."""
    text, tokens = wording.text, wording.text.tokens
    term, start, points = map(np.concatenate, zip(*_candidates(wording), strict=True))
    sentence = wording.cues.sentence[start]
    last = tokens.sentence_starts[sentence + 1] - 1
    sound = (points >= _ENOUGH) & (term >= 0) & ~text.repeated[sentence]
    sound &= pc.utf8_length(take_chunked(tokens.sentences, sentence)).to_numpy() <= _LONGEST
    sound &= ~wording.cues.among({":", "：", "?", "？", *COMMAS}, last)
    chosen = np.flatnonzero(sound)
    chosen = chosen[np.argsort(start[chosen], kind="stable")]
    chosen = chosen[best_of(term[chosen], points[chosen])]
    term, start, sentence = term[chosen], start[chosen], sentence[chosen]
    skipped = tokens.start[start] - tokens.start[tokens.sentence_starts[sentence]]
    written = zip(take_chunked(tokens.sentences, sentence).to_pylist(), skipped.tolist(), strict=True)
    return Definitions(term, strings([one[skip:] for one, skip in written]), sentence), points[chosen]


def _candidates(wording: Wording) -> Iterator[_Candidates]:
    cues, language, placement = wording.cues, wording.language, Placement(wording)
    points = dict.fromkeys(language.describing_cues, 0.25) | dict.fromkeys(language.defining_cues, 2.0)
    verbs = sorted({*points, *language.copulas, *language.past_copulas})
    found = find_predications(wording, verbs)
    nominal = np.select([found.genus < 0, found.indefinite, found.definite], [-9, 1.5, 0.5], -9)
    by_verb = np.array([points.get(verb, np.nan) for verb in verbs])[found.verb]
    past = np.isin(verbs, list(language.past_copulas))[found.verb]
    nominal -= past * np.where(wording.is_name[found.term], 1, 3)
    yield _predicated(wording, placement, found, np.where(np.isnan(by_verb), nominal, by_verb))

    # "Cisplatin, an anticancer drug, …"
    comma = np.flatnonzero(cues.among(COMMAS) & after(cues.among(language.indefinite_articles)))
    found = find_predications(wording, [], Matches(comma * 0, comma, comma + 1))
    close = following(cues.among(COMMAS), found.rest)
    closed = (close - found.rest > 2) & (close < wording.text.tokens.sentence_starts[found.sentence + 1])
    sound = closed & (found.genus >= 0) & (wording.lists.next[found.genus] < 0) & ~found.generic
    yield _predicated(wording, placement, found, np.where(sound, 1.5, -9))
    yield _named(wording, placement)
    yield _listed(wording, placement)


def _predicated(
    wording: Wording, placement: Placement, found: Predications, points: np.ndarray
) -> _Candidates:
    """As in "A tuple is a row of a table"."""
    cues, language, tokens = wording.cues, wording.language, wording.text.tokens
    term, sentence, genus = found.term, found.sentence, found.genus
    lead = placement.in_lead(term, sentence)
    opens = tokens.opens_block[sentence] | (found.first > tokens.sentence_starts[sentence])
    opens |= np.isin(sentence - 1, tokens.document_starts)
    past_genus = np.maximum(wording.core_end[genus], found.rest)
    points = points + 2 * lead + placement.under_heading(term, sentence) + placement.at_home(term, sentence)
    points += 1.5 * placement.in_lead(term, sentence, within=1)
    points -= 0.75 * (
        cues.is_small(found.first) & (found.start == found.first) & ~wording.is_identifier[term]
    )
    points += 0.5 * opens + 0.5 * found.generic + 0.5 * found.glossed - 0.5 * found.framed
    points -= ~lead * ((0.5 if language.definite_generics else 2) * found.particular + 3 * found.variable)
    points -= 2 * wording.is_one_of(language.vague_nouns, wording.head[genus])
    appraised = count_within(cues.among(language.appraisals), found.rest, past_genus) > 0
    points -= appraised * (0.5 + wording.goes_on(genus))
    points -= 2 * (count_within(cues.among(language.back_references), found.first, past_genus + 1) > 0)
    points -= 2 * cues.among(language.negations | language.prepositions, found.rest)
    end = tokens.sentence_starts[sentence + 1]
    points -= 0.75 * (end - found.rest < 5) + ~cues.fit(r"\pP$", end - 1)
    return term, found.first, points


def _named(wording: Wording, placement: Placement) -> _Candidates:
    """As in "A row of a table is called a tuple"."""
    cues, language, tokens = wording.cues, wording.language, wording.text.tokens
    found = cues.find(language.naming_cues).longest()
    phrase = wording.starting(cues.past({*language.articles, *QUOTES}, found.end))
    found, phrase = found.take(phrase >= 0), phrase[phrase >= 0]
    term, sentence = wording.term[phrase], cues.sentence[found.start]
    first, end = tokens.sentence_starts[sentence], tokens.sentence_starts[sentence + 1]
    points = 2.0 + placement.at_home(term, sentence)
    rest = cues.past(QUOTES, wording.end[phrase])
    points -= 2 * ((rest < end - 1) & ~cues.among(",;(", rest))  # "is called each time"
    points -= 2 * (found.start - first < 7) + 2 * cues.among(language.conjunctions, found.start - 1)
    points -= 3 * (count_within(cues.among(language.back_references), first, found.start) > 0)
    return term, first, points


def _listed(wording: Wording, placement: Placement) -> _Candidates:
    """As in "Tuple: a row of a table"."""
    cues, text, found = wording.cues, wording.text, find_entries(wording)
    term, sentence, start = found.term, found.sentence, found.start
    identifier, inline = wording.is_identifier[term], start > text.tokens.sentence_starts[sentence]
    capitals = wording.roles.acronym[start - 1 - inline]
    special = identifier | wording.is_name[term] | (capitals & ~found.is_code)
    everyday = ~special & wording.takes_article[term] & (wording.count[term] >= 20)
    # Unlike a headline, a summary has its term as a heading too, or names a program.
    program = identifier | cues.is_small(found.first)
    announced = (program & placement.in_lead(term, sentence)) | placement.under_heading(term, sentence)
    summary = inline & cues.among(DASHES, start - 1) & announced
    shape = np.select([found.nominal, found.verbal, found.clause, inline], [1, 0.5, -2, 0.5], -0.5)
    elsewhere = placement.at_home(term, sentence) + identifier - 1.5 * everyday
    elsewhere += np.maximum(1.5 * found.packed, found.listed & identifier)
    elsewhere -= 2 * (found.is_code & ~special)
    unfinished = ~cues.fit("[.。।]$", text.tokens.sentence_starts[sentence + 1] - 1)
    name = wording.is_name[term] & ~identifier & ~capitals
    elsewhere -= 1.5 * ((unfinished | name) & ~found.nominal & wording.roles.capital[start])  # A headline.
    # "numbers — Numeric base classes" sums up a module, and does not say what a number is.
    points = np.select([summary & ~everyday, found.in_glossary], [5.5, shape + 4], shape + elsewhere)
    # The module ssl is not SSL.
    points -= 4 * (wording.is_name[term] & ~identifier & cues.is_small(found.first) & ~found.is_code)
    points -= np.log2(1 + found.rivals) * np.where(identifier | summary | found.in_glossary, 0.25, 1)
    points -= 5 * (cues.among(wording.language.back_references, start) | cues.among(":：", start + 1))
    return term, start, points
