"""Adds up the signs that a candidate is a term. docs/glossary-methods.md explains them."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from termloom_services.corpus.filters import matching_sentences
from termloom_services.corpus.matching import count_matches
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.corpus.terms.candidates import TermCandidates, find_candidates
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.keyness import Background, against_corpus, against_language
from termloom_services.corpus.terms.likeness import centred, describe_likeness
from termloom_services.corpus.terms.roles import assign_roles
from termloom_services.corpus.terms.signals import (
    Signals,
    form_signals,
    placement_signals,
    usage_signals,
)
from termloom_services.corpus.terms.termhood import Termhood
from termloom_services.corpus.words import Words
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json, Progress, no_progress

# A sign's weight follows from its kind. Logs overlap, so each counts half; the others run from 0 to 1.
_LOG, _HINT, _MARK = 0.5, 1, 2
WEIGHTS = {
    **dict.fromkeys(("keyness", "use", "free use", "recurring phrase", "burstiness", "relatives"), _LOG),
    **dict.fromkeys(("formulaic", "confined"), -_LOG),
    **dict.fromkeys(("noun phrase", "in a heading", "topic"), _HINT),
    **dict.fromkeys(("name", "abbreviated"), _MARK),
    **dict.fromkeys(("no noun", "ill-formed", "aside", "needs a complement"), -_MARK),
}
_TERMS_A_ROOT = 5  # Vocabularies grow with about the root of a text's size (Heaps' law).
_MOST_TERMS = 0.2  # Of the candidates.
_USUAL_KEYNESS = 2.5  # Assumed where there is nothing to compare with.
_CONTRAST = 2


def weigh_terms(
    corpus: SegmentedCorpus,
    *,
    where: Json | None = None,
    background: Background | None = None,
    progress: Progress = no_progress,
) -> Termhood:
    sample = corpus.sample(where)
    text = sample.text
    sentences = matching_sentences(text, where or {}) & ~text.repeated
    if where and not sentences.any():
        raise InvalidInput("no_documents", "No document matches the filter. Check its fields and values.")
    words, terms = sample.words, sample.terms
    roles, chosen = assign_roles(text), text.tokens.per_token(sentences)
    found = find_candidates(text, words, terms, roles, chosen)
    progress(1, 3)
    contrast = np.zeros(len(found))
    if background:
        against, keyness = "corpus", against_corpus(text.language, found, chosen, background)
        with np.errstate(divide="ignore"):  # By the share of its uses that the background does not explain.
            contrast = _CONTRAST * np.log1p(-np.exp(-keyness.clip(0)))
    elif (general := against_language(text, words, roles, found, chosen)) is not None:
        against, keyness = "general", general
    else:
        against, keyness = "nothing", np.full(len(found), _USUAL_KEYNESS)
    signals = {
        # Any run of special words is special, so keyness says the less the more there are.
        "keyness": keyness / found.tokens_in(roles.word & ~roles.function).clip(1),
        **form_signals(text, words, roles, found),
        **usage_signals(text, words, roles, found),
        **placement_signals(text, roles, found, chosen),
    }
    progress(2, 3)
    likeness = describe_likeness(text, words, roles, found, chosen)
    # A name says little about the words in it.
    size = int(np.count_nonzero(chosen & roles.word))
    chances = expit(_log_odds(signals, size) + contrast) * (1 - signals["name"])
    signals |= {"relatives": likeness.of_relatives(chances), "topic": likeness.to_best(chances)}
    matches, log_odds = _matches(corpus.words, terms, found), _log_odds(signals, size) + contrast
    return Termhood(
        found.term,
        found.forms,
        _spellings(found),
        np.append(sample.ids, np.int32(-1))[found.ids],
        found.keys,
        matches,
        log_odds,
        _standardised(signals),
        likeness,
        against,
    )


def _log_odds(signals: Signals, words: int) -> np.ndarray:
    """The weighted sum, shifted so that the chances add up to the terms that so many words may hold."""
    total = np.sum([WEIGHTS[name] * values for name, values in signals.items()], axis=0)
    if not len(total):
        return total
    expected = min(_TERMS_A_ROOT * np.sqrt(words), _MOST_TERMS * len(total))
    return total + brentq(lambda shift: expit(total + shift).sum() - expected, -100, 100)


def _standardised(signals: Signals) -> np.ndarray:
    columns = centred(np.column_stack(list(signals.values())))
    spread = np.sqrt((columns**2).sum(axis=0) / max(1, len(columns)))
    return (columns / (spread + 0.1)).astype(np.float32)


def _spellings(found: TermCandidates) -> np.ndarray:
    rows = zip(found.term.to_pylist(), found.forms.to_pylist(), strict=True)
    return np.array([len({one.lower() for one in (term, *forms)}) for term, forms in rows], np.uint8)


def _matches(words: Words, terms: TermIndex, found: TermCandidates) -> np.ndarray:
    indexed = found.ids >= 0
    matches = np.zeros(len(found), np.int32)
    matches[indexed] = terms.matches[found.ids[indexed]]
    matches[~indexed] = count_matches(words, found.term.filter(~indexed).to_pylist())
    return matches
