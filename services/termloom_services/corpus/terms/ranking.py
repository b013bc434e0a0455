"""Ranks a corpus's terms for a glossary, and learns from people's verdicts on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.corpus.filters import matching_sentences
from termloom_services.corpus.matching import find
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.keyness import Background, key_phrases
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Model
from termloom_shared.plain import Json


@dataclass(frozen=True)
class RankedTerms:
    """Best first. Accepted terms keep their place by `chances`, and rejected ones are left out."""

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
    text, words, terms = model.get(TEXT), model.get(WORDS), model.get(TERMS)
    key = key_phrases(text, terms, where or {}, background)
    is_accepted = np.isin(key.ids, terms.ids(words, accepted))
    chances = np.where(is_accepted, 1, key.scores / (key.scores + 10))
    order = np.argsort(-chances, kind="stable")
    order = order[~np.isin(key.ids[order], terms.ids(words, rejected))]
    ids = key.ids[order]
    counts = terms.matches[ids]
    if where:
        found = find(words, terms.term.take(ids).to_pylist())
        inside = matching_sentences(text, where)[text.tokens.sentence_of(found.start)]
        counts = np.bincount(found.phrase[inside], minlength=len(ids))
    term, forms, unjudged = terms.term.take(ids), terms.forms.take(ids), np.flatnonzero(~is_accepted[order])
    return RankedTerms(term, forms, ids, counts, chances[order], is_accepted[order], unjudged, key.against)
