"""Ranks a corpus's terms for a glossary, and learns from people's verdicts on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa
from scipy.special import expit

from termloom_services.arrays.groups import first_equal, join
from termloom_services.arrays.strings import positions, strings
from termloom_services.corpus.samples import CORPUS, SegmentedCorpus
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.keyness import Background
from termloom_services.corpus.terms.learning import refit, worth_asking
from termloom_services.corpus.terms.termhood import TERMHOOD, Termhood
from termloom_services.corpus.terms.weighing import weigh_terms
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import Model
from termloom_shared.plain import Json


@dataclass(frozen=True)
class RankedTerms:
    """Best first, which puts the accepted ones at the top. Rejected ones are left out."""

    term: pa.Array
    forms: pa.Array  # A list of the other spellings.
    ids: np.ndarray  # In the term index, or -1.
    counts: np.ndarray  # The matches in the chosen documents.
    chances: np.ndarray  # That it is a term of the domain; 1 if accepted.
    accepted: np.ndarray  # bool
    questions: np.ndarray  # The rows of the unjudged terms, the one most worth judging first.
    against: str  # "corpus", "general" or, for a language without a frequency list, "nothing".

    def __len__(self) -> int:
        return len(self.ids)


def rank_terms(
    model: Model,
    where: Json | None = None,
    background: Background | None = None,
    accepted: Sequence[str] = (),
    rejected: Sequence[str] = (),
) -> RankedTerms:
    """A verdict covers a term's inflections and spellings. One on a phrase that the text lacks is ignored."""
    corpus, words, terms = model.get(CORPUS), model.get(WORDS), model.get(TERMS)
    if where or background:
        known = weigh_terms(corpus, where=where, background=background)
    else:
        known = model.get(TERMHOOD)
    verdicts, unlisted = _verdicts(words, known, accepted, rejected)
    judged = np.flatnonzero(verdicts)
    log_odds = refit(known, judged, verdicts[judged] > 0)
    rows = np.lexsort((-log_odds, -verdicts))
    rows = rows[(verdicts[rows] > 0) | ((verdicts[rows] == 0) & np.isfinite(log_odds[rows]))]

    added, added_ids, added_counts = _additions(corpus, unlisted, where)
    term = known.term.take(rows)
    forms: list[list[str]] = [terms.forms[one].as_py() if one >= 0 else [] for one in added_ids]
    counts = corpus.count(term.to_pylist(), where) if where else known.matches[rows]
    is_accepted = np.append(np.ones(len(added), bool), verdicts[rows] > 0)
    worth = worth_asking(known, expit(log_odds))[rows]
    questions = len(added) + np.argsort(-worth, kind="stable")
    return RankedTerms(
        pa.concat_arrays([added, term]),
        pa.concat_arrays([pa.array(forms, known.forms.type), known.forms.take(rows)]),
        np.append(added_ids, known.ids[rows]),
        np.append(added_counts, counts),
        np.where(is_accepted, 1, np.append(np.ones(len(added)), expit(log_odds[rows]))),
        is_accepted,
        questions[~is_accepted[questions]],
        known.against,
    )


def _verdicts(
    words: Words, known: Termhood, accepted: Sequence[str], rejected: Sequence[str]
) -> tuple[np.ndarray, list[str]]:
    """For each candidate 1, -1 or 0 for none; and the accepted phrases that are no candidates."""
    phrases = [*accepted, *rejected]
    verdict = np.repeat([1, -1], [len(accepted), len(rejected)])
    readings = words.read(phrases, as_list=False)
    reading, row = join(readings.keys(), known.keys)
    verdicts, listed = np.zeros(len(known.ids), np.int8), np.zeros(len(phrases), bool)
    verdicts[row], listed[readings.phrase[reading]] = verdict[readings.phrase[reading]], True
    # A verdict on just that spelling counts before one on a variant.
    exact = positions(phrases, known.term)
    verdicts[exact[exact >= 0]] = verdict[exact >= 0]
    return verdicts, list(compress(accepted, ~listed & (exact < 0)))


def _additions(
    corpus: SegmentedCorpus, phrases: list[str], where: Json | None
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Those that occur, less variants of earlier ones; with their ids and counts."""
    words, terms, counts = corpus.words, corpus.terms, corpus.count(phrases, where)
    kept = (counts > 0) & (first_equal(words.keys(phrases)) == np.arange(len(phrases)))
    return strings(phrases).filter(kept), terms.ids(words, phrases)[kept], counts[kept]
