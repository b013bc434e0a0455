"""What a term is said to be: in its definition, after "is", or in an apposition."""

from collections.abc import Iterator

import numpy as np

from termloom_services.annotation import Pos, has_pos
from termloom_services.corpus.concepts.definitions import Definitions
from termloom_services.corpus.concepts.predications import find_predications
from termloom_services.corpus.concepts.statements import Pattern, Statements, stated
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.coordination import Separator
from termloom_services.corpus.cues import COMMAS


def find_genera(wording: Wording, definitions: Definitions) -> Iterator[Statements]:
    language, lists = wording.language, wording.lists
    verbs = sorted(language.copulas | language.past_copulas | language.defining_cues)
    found = find_predications(wording, verbs)
    past = np.isin(verbs, list(language.past_copulas))[found.verb]
    defined_in = np.full(len(wording.terms), -1)
    defined_in[definitions.term] = definitions.sentence
    defines, named = defined_in[found.term] == found.sentence, wording.is_name[found.term]
    patterns = {
        Pattern.DEFINITION: defines & (found.indefinite | found.definite),
        Pattern.IS_A: ~defines & found.indefinite,
        Pattern.IS_THE: ~defines & found.definite,
    }
    second = lists.next[found.genus]  # "a statesman and lawyer"
    second[wording.start[second] != wording.end[found.genus] + 1] = -1
    doubts = ~defines * (0.5 * ~named + found.particular + (past & ~named) + found.variable) + 0.25 * (
        second >= 0
    )
    for pattern, fits in patterns.items():
        for genus in (found.genus, second):
            yield stated(
                wording, pattern, np.where(fits, found.term, -1), genus, doubts, 0.75 * wording.goes_on(genus)
            )
    entry = ~np.isin(definitions.term, found.term[defines])
    yield _of_entries(wording, definitions.term[entry], definitions.sentence[entry])
    yield _appositions(wording)


def _of_entries(wording: Wording, term: np.ndarray, sentence: np.ndarray) -> Statements:
    """In a list of definitions, the explanation opens with the genus."""
    first = wording.text.tokens.sentence_starts[sentence]
    opening = wording.starting(first)
    first = np.where(wording.term[opening] == term, wording.end[opening] + 1, first)
    genus = np.where(
        wording.cues.among(wording.language.indefinite_articles, first), wording.genus_after(first), -1
    )
    return stated(wording, Pattern.DEFINITION, term, genus, 0.75 * wording.goes_on(genus))


def _appositions(wording: Wording) -> Statements:
    cues, language, lists, end = wording.cues, wording.language, wording.lists, wording.phrases.end
    item = np.flatnonzero(cues.among({*COMMAS, "("}, end) & cues.among(language.indefinite_articles, end + 1))
    item = item[
        (lists.previous[item] < 0) & ~cues.among(language.indefinite_articles, wording.start[item] - 1)
    ]
    term, genus = wording.term[item], wording.genus_after(wording.end[item] + 1)
    opening, following = wording.before_article(item), cues.pos[wording.end[genus]]
    governed = cues.pos[opening] == Pos.ADP
    fronted = governed & (cues.sentence[opening - 1] != cues.sentence[opening])  # "In Rome, a crowd …"
    common = ~(wording.is_name[term] | wording.is_identifier[term])
    first = wording.text.tokens.sentence_starts[cues.sentence[wording.start[item]]]
    fronted |= common & has_pos(cues.pos[first], Pos.ADP, Pos.SCONJ)
    genus[fronted | (lists.separator[genus] == Separator.CONJUNCTION) | (following == Pos.AUX)] = -1
    doubts = 0.5 * wording.goes_on(genus) + 0.5 * governed + 0.5 * common + 0.5 * (following == Pos.VERB)
    return stated(wording, Pattern.APPOSITION, term, genus, doubts)
