"""How likely a tagger finds it that each span of a batch names a member of its class."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from termloom_services.arrays.groups import positions_in
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.tagging.batches import JudgedNames, SpanBatch
from termloom_services.sets.tagging.decoding import following_long_forms
from termloom_services.sets.tagging.features import columns_for, neighbours
from termloom_services.sets.tagging.fitting import one_hot
from termloom_services.sets.tagging.senses import HOMONYM, doubts, is_everyday, is_homonym
from termloom_services.sets.tagging.tagger import SpanWeights

_NESTED = 0.7  # How surely a name within another is no mention of its own.
# Regression pulls what it has not seen towards the many spans that are nothing, and longer spans most.
_SHIFT, _SHIFT_OF_SEVERAL = 0.8, 1.2
_WELL_KNOWN = 20  # A term with so many occurrences needs half of that.
_DOCUMENT = 0.75  # The say of a name's other mentions in the document.
_MEMBER_ODDS = 3.5
_LEAST_MEMBER_ODDS = -2.0  # So that a `min_confidence` of 0.1 shows a member in any sense.
_WORTH_ENCODING = -4.0
_OWN_SD, _SHARED_SD = 1.5, 0.15
_TEMPERING = 0.7  # The labels were guesses, which training takes for facts.
_ROWS_AT_ONCE = 50_000
_SUREST = 0.999  # Certainty is for judged mentions.


class Scorer:
    """A tagger's weights, spread out for look-up."""

    def __init__(self, weights: SpanWeights, profiles: Profiles) -> None:
        self._weights, self._profiles = weights, profiles
        [self._hashed] = weights.hashed.toarray()

    def odds(self, batch: SpanBatch, member: np.ndarray) -> np.ndarray:
        """Log-odds, before the judged mentions have their say."""
        weights, term = self._weights, batch.spans.phrase
        shift = np.where(batch.spans.end - batch.spans.start > 1, _SHIFT_OF_SEVERAL, _SHIFT)
        shift[term >= 0] /= 1 + batch.home.terms.count[term[term >= 0]] / _WELL_KNOWN
        odds = batch.features.scores(self._hashed) + weights.boldness * shift
        if len(weights.encoded):
            odds += self._encoded(batch, odds)
        namesakes = batch.namesakes
        odds += _DOCUMENT * ((np.bincount(namesakes, odds) / np.bincount(namesakes))[namesakes] - odds)
        if len(weights.term_share):
            known = np.where(term >= 0, positions_in(weights.term_keys, batch.keys), -1)
            odds += weights.term_share[known] * (known >= 0) * (weights.term_odds[known] - odds)
        odds = np.where(batch.is_possible, odds - HOMONYM * is_homonym(batch, weights.senses.usage), -np.inf)
        odds[member] = np.maximum(odds[member], _MEMBER_ODDS)
        everyday = np.flatnonzero(member & is_everyday(batch))
        odds[everyday] = np.maximum(
            _MEMBER_ODDS - doubts(weights.senses, batch, everyday), _LEAST_MEMBER_ODDS
        )
        return odds

    def chances(self, batch: SpanBatch, names: JudgedNames) -> tuple[np.ndarray, np.ndarray]:
        """Each span's, and the member that it is, or -1."""
        member, corrections = batch.phrases(names.members), self._weights.corrections
        odds = self.odds(batch, member >= 0)
        if corrections.nnz:
            odds += correcting_features(batch) @ corrections.toarray()[0]
        odds[odds > 0] *= _TEMPERING
        allowed = (batch.phrases(names.rejected) < 0) | (member >= 0)
        chance = following_long_forms(batch, expit(odds) * allowed, member >= 0)
        chance *= 1 - _NESTED * batch.is_nested
        return np.minimum(chance * allowed, _SUREST), member

    def _encoded(self, batch: SpanBatch, odds: np.ndarray) -> np.ndarray:
        """The corpus's terms are encoded already. Of the other spans, only the promising ones are."""
        vectors = encoded_terms(self._profiles, batch.spans.phrase)
        new = np.flatnonzero((batch.spans.phrase < 0) & (odds > _WORTH_ENCODING))
        distinct, number = np.unique(
            np.array(batch.passage.written(batch.spans.take(new)), object), return_inverse=True
        )
        vectors[new] = self._profiles.encode(distinct.tolist())[number]
        return vectors @ self._weights.encoded


def encoded_terms(profiles: Profiles, terms: np.ndarray) -> np.ndarray:
    """Zeros for -1. Without an encoder there are no columns."""
    first, end = profiles.views["encoder"]
    vectors = np.zeros((len(terms), end - first), np.float32)
    known = np.flatnonzero(terms >= 0)
    for some in np.array_split(known, 1 + len(known) // _ROWS_AT_ONCE) if end > first else ():
        vectors[some] = profiles.dense[terms[some], first:end]
    return vectors


def encoded_scores(profiles: Profiles, weights: np.ndarray) -> np.ndarray:
    """Of all terms, without a copy of all their vectors."""
    terms = np.arange(len(profiles.prior))
    batches = np.array_split(terms, 1 + len(terms) // _ROWS_AT_ONCE)
    return np.concatenate([encoded_terms(profiles, some) @ weights for some in batches])


def correcting_features(batch: SpanBatch) -> csr_array:
    """What a judged mention bears on: much on its name in such a place, and a little on all like it."""
    spans, passage, key, features = batch.spans, batch.passage, batch.keys, batch.features
    left, _, right, _ = neighbours(passage, spans)
    word = np.append(passage.word, -1)
    particulars = (
        spans.start * 0,
        word[left],
        word[right],
        passage.pos[spans.end - 1],
        passage.shape[spans.start],
    )
    own = np.column_stack([columns_for(-3 - kind, key, one) for kind, one in enumerate(particulars)])
    shared = np.hstack([features.name, features.context])
    deviations = np.repeat([_OWN_SD, _SHARED_SD], [own.shape[1], shared.shape[1]])
    return one_hot(np.hstack([own, shared]), deviations)
