"""Adds up the signs that a candidate is a term. docs/glossary-methods.md explains them."""

import numpy as np
from scipy.special import expit

from termloom_services.annotation import Text
from termloom_services.corpus.filters import matching_sentences
from termloom_services.corpus.matching import count_matches
from termloom_services.corpus.terms.candidates import Candidates, find_candidates
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.keyness import Background, against_corpus, against_language
from termloom_services.corpus.terms.likeness import centred, describe_likeness
from termloom_services.corpus.terms.roles import assign_roles
from termloom_services.corpus.terms.signals import (
    Signals,
    form_signals,
    largeness,
    placement_signals,
    usage_signals,
)
from termloom_services.corpus.terms.termhood import Termhood
from termloom_services.corpus.words import Words
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json, Progress, no_progress

WEIGHTS = {
    "word's keyness": 0.4,
    "phrase's keyness": 0.1,
    "use": 0.5,
    "free use": 0.5,
    "recurring phrase": 1,
    "formulaic": -1,
    "aside": -3,
    "needs a complement": -1.5,
    "burstiness": 1,
    "confined": -2,
    "in a heading": 0.5,
    "noun phrase": 0.5,
    "no noun": -2,
    "name": 4,
    "ill-formed": -1.5,
    "abbreviated": 3,
    "relatives": 1,
    "topic": 0.5,
}
_BASE = -2.75
_USUAL_KEYNESS = 2.5  # Assumed where there is nothing to compare with.
_CONTRAST = 2


def weigh_terms(
    text: Text,
    words: Words,
    terms: TermIndex,
    *,
    where: Json | None = None,
    background: Background | None = None,
    progress: Progress = no_progress,
) -> Termhood:
    sentences = matching_sentences(text, where or {}) & ~text.repeated
    if where and not sentences.any():
        raise InvalidInput("no_documents", "No document matches the filter. Check its fields and values.")
    roles, chosen = assign_roles(text), text.tokens.per_token(sentences)
    found = find_candidates(text, words, terms, roles, chosen)
    progress(1, 3)
    # In a large corpus, any phrase is common.
    base = np.full(len(found), _BASE - largeness(roles, chosen) / 2)
    if background:
        against, keyness = "corpus", against_corpus(text.language, found, chosen, background)
        with np.errstate(divide="ignore"):  # By the share of its uses that the background does not explain.
            base += _CONTRAST * np.log1p(-np.exp(-keyness.clip(0)))
    elif (general := against_language(text, words, roles, found, chosen)) is not None:
        against, keyness = "general", general
    else:
        against, keyness = "nothing", np.full(len(found), _USUAL_KEYNESS)
    signals = {
        "word's keyness": keyness * ~found.is_phrase,
        "phrase's keyness": keyness * found.is_phrase,
        **form_signals(text, words, roles, found),
        **usage_signals(text, words, roles, found),
        **placement_signals(text, roles, found, chosen),
    }
    progress(2, 3)
    likeness = describe_likeness(text, words, roles, found, chosen)
    # A name says little about the words in it.
    chances = expit(base + _total(signals)) * (1 - signals["name"])
    signals |= {"relatives": likeness.of_relatives(chances), "topic": likeness.to_best(chances)}
    matches, log_odds = _matches(words, terms, found), base + _total(signals)
    return Termhood(
        found.term,
        found.forms,
        _spellings(found),
        found.ids,
        found.keys,
        matches,
        log_odds,
        _standardised(signals),
        likeness,
        against,
    )


def _total(signals: Signals) -> np.ndarray:
    return np.sum([WEIGHTS[name] * values for name, values in signals.items()], axis=0)


def _standardised(signals: Signals) -> np.ndarray:
    columns = centred(np.column_stack(list(signals.values())))
    spread = np.sqrt((columns**2).sum(axis=0) / max(1, len(columns)))
    return (columns / (spread + 0.1)).astype(np.float32)


def _spellings(found: Candidates) -> np.ndarray:
    rows = zip(found.term.to_pylist(), found.forms.to_pylist(), strict=True)
    return np.array([len({one.lower() for one in (term, *forms)}) for term, forms in rows], np.uint8)


def _matches(words: Words, terms: TermIndex, found: Candidates) -> np.ndarray:
    indexed = found.ids >= 0
    matches = np.zeros(len(found), np.int32)
    matches[indexed] = terms.matches[found.ids[indexed]]
    matches[~indexed] = count_matches(words, found.term.filter(~indexed).to_pylist())
    return matches
