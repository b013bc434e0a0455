"""What a tagger is trained on, in place of annotated text: a chance for each term, and sentences."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import expit

from termloom_services.annotation import Text
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.results.members import phrases_of
from termloom_services.sets.expand import round_of
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.query import Query, in_turn
from termloom_services.sets.ranking.calibration import FEW_MEMBERS
from termloom_services.sets.ranking.default import rank_terms
from termloom_services.sets.ranking.membership import estimate_membership, first_proposals_end
from termloom_services.sets.tagging.tagger import OpenSet

REPETITION = 0.75  # Each of a name's n occurrences counts as 1 / n ** this.

_LEAST_WEIGHED, _MOST_WEIGHED = 8_000, 60_000  # Terms.
_SAMPLED_TOKENS = 400_000
_SURVEYED, _SURVEYED_A_TERM = 400_000, 30  # Sentences, among which the sample is drawn.
_LIKELY = 0.05
_UNTAGGED = 0.1  # New text is annotated whole, so a sentence that is not teaches less.


@dataclass(frozen=True)
class TermLabels:
    """A value for each term of the index."""

    chance: np.ndarray
    settled: np.ndarray  # bool: it is judged, or a rival's.
    accepted: int  # How many of the set's terms the text holds.
    rejected: int


def label_terms(text: Text, words: Words, terms: TermIndex, profiles: Profiles, told: OpenSet) -> TermLabels:
    query = Query(phrases_of(told.members), told.rejected, rivals=in_turn(told.rivals), weights=told.weights)
    asked, chance = round_of(query, text, words, terms), np.zeros(len(terms))
    if 0 < len(asked.accepted) < FEW_MEMBERS:
        odds = rank_terms(profiles, asked).scores
        ranked = np.flatnonzero(np.isfinite(odds))
        if len(ranked):
            chance[ranked] = expit(odds[ranked] - first_proposals_end(odds[ranked], len(terms)) - 1)
    elif len(asked.accepted):
        size = int(np.clip(len(terms) // 5, _LEAST_WEIGHED, _MOST_WEIGHED))
        likely = estimate_membership(profiles, asked, size, cautious=True)
        chance[likely.ids] = likely.chance
    settled, rivals = ~asked.eligible, terms.ids(words, list(chain(*told.rivals)))
    settled[rivals[rivals >= 0]] = True
    chance[settled] = 0
    chance[asked.accepted.ids[asked.accepted.ids >= 0]] = 1
    return TermLabels(chance, settled, len(asked.accepted), len(asked.rejected))


def sample_sentences(
    text: Text, terms: TermIndex, labels: TermLabels, members: Matches
) -> tuple[np.ndarray, np.ndarray]:
    """The sentences to learn from, and the chance that each had to be among them.

    Of a large corpus, half are drawn for their members and likely terms, and half at random.
    """
    tokens, step = text.tokens, -(-len(text.repeated) // _SURVEYED) or 1

    def lengths_of(sentences: np.ndarray) -> np.ndarray:
        starts = tokens.sentence_starts
        return (starts[sentences + 1] - starts[sentences]) * ~text.repeated[sentences]

    surveyed = np.arange(0, len(text.repeated), step)
    if step == 1 and (lengths := lengths_of(surveyed)).sum() <= _SAMPLED_TOKENS:
        return np.flatnonzero(lengths), np.ones(np.count_nonzero(lengths))
    likely = np.flatnonzero((labels.chance > _LIKELY) & ~labels.settled)
    guesses = terms.occurrences(likely, _SURVEYED_A_TERM if step > 1 else None)
    count = terms.count[likely][guesses.phrase]
    thinning = count / np.bincount(guesses.phrase)[guesses.phrase]
    worth = np.append(
        labels.chance[likely][guesses.phrase] * count**-REPETITION * thinning,
        np.bincount(members.phrase)[members.phrase] ** -REPETITION,
    )
    holders = tokens.sentence_of(np.append(guesses.start, members.start))
    surveyed = np.union1d(surveyed, holders)
    interest = np.bincount(np.searchsorted(surveyed, holders), worth, len(surveyed))
    lengths, stands_for = lengths_of(surveyed), np.where(interest > 0, 1, step)
    plain = np.where(text.tags.covered[surveyed], 1, _UNTAGGED) * (lengths > 0) * stands_for
    halves = (one * _SAMPLED_TOKENS / 2 / max(one @ lengths, 1e-9) for one in (plain, interest * plain))
    share = np.minimum(sum(halves), 1)
    drawn = np.random.default_rng(0).random(len(share)) < share
    return surveyed[drawn], (share / stands_for)[drawn]
