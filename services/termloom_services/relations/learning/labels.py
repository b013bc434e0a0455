"""Turns seeds and judgements into weighted labels."""

from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.keys import mix
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.candidates.twins import Twins
from termloom_services.relations.definition import Verdicts
from termloom_services.relations.learning.regression import Labels
from termloom_services.relations.learning.rivals import rival_negatives
from termloom_services.relations.learning.seeds import Seeds
from termloom_services.relations.learning.weighting import at_most, shared_weights
from termloom_services.results.mentions import Assertion

FOLDS = 5
_PATTERN_WEIGHT = 3.0  # A judged pattern teaches as much as this many judged mentions.
_VERB_WEIGHT = 20.0
_REVERSED = 0.5  # The weight of an accepted mention's reverse, as a negative.


@dataclass(frozen=True)
class LabelledCandidates:
    """The training labels of all candidates, and their folds for cross-validation."""

    labels: Labels
    fold: np.ndarray  # A candidate's fold; a pair is held out as a whole.
    seed_rows: np.ndarray  # Rows of seed pairs that are not judged.
    judged: np.ndarray  # Rows.
    accepted: np.ndarray  # bool for each of `judged`.


def label_candidates(candidates: Candidates, seeds: Seeds, verdicts: Verdicts) -> LabelledCandidates:
    mentions, pair = candidates.mentions, candidates.pairs.of_candidates
    usable = candidates.is_original & (mentions.assertion != Assertion.NEGATED)
    of_pattern = verdicts.pattern[mentions.pattern]
    opposite = np.isin(candidates.clauses.stem, seeds.opposites)
    unjudged = usable & (verdicts.mention == 0) & (of_pattern == 0)

    seed = np.full(len(candidates), -1)
    seed[seeds.pair_rows] = seeds.pair_numbers
    # A pair that occurs a hundred times is not a hundred examples.
    sampled = shared_weights(seed, (seed >= 0) & unjudged & ~opposite, np.inf)
    seed_rows = np.flatnonzero(sampled)
    stated = seeds.stated(candidates) | np.isin(mentions.pattern_ids, seeds.paraphrases)[mentions.pattern]
    right = candidates.argument_confidence
    sampled += at_most(shared_weights(mentions.pattern, stated & unjudged, np.inf) * right, _VERB_WEIGHT)

    known = (sampled > 0) | (verdicts.mention > 0)
    reverse = pair_keys(mentions.tail.member, mentions.head.member)
    backwards = np.isin(reverse, mentions.pair[sampled > 0]) & ~np.isin(pair, pair[known]) & unjudged
    # A wording that seeds have both ways round says nothing of the direction.
    backwards &= ~np.isin(
        mentions.pattern_ids[mentions.pattern], np.setdiff1d(mentions.pattern_ids[mentions.pattern[known]], 0)
    )
    negative = at_most(shared_weights(pair, backwards, np.inf), sampled.sum() / 2)
    negative += shared_weights(
        mentions.pattern, opposite & unjudged & (verdicts.balance(mentions) <= 0)[mentions.pattern], 1
    )
    twin = Twins.of(mentions).twin
    negative += _REVERSED * ((verdicts.mention[twin] > 0) & unjudged & (sampled == 0))
    by_pattern = shared_weights(
        mentions.pattern, (of_pattern != 0) & usable & (verdicts.mention == 0), _PATTERN_WEIGHT
    )
    positive = by_pattern * (of_pattern > 0) * right + (verdicts.mention > 0)
    negative += by_pattern * (of_pattern < 0) + (verdicts.mention < 0)
    open_rows = unjudged & (sampled == 0)
    negative += rival_negatives(candidates, seeds.claims, verdicts, known) * open_rows

    either_way = mentions.unordered_pair
    fold = (mix(either_way) % np.uint64(FOLDS)).astype(int)
    seeded, first = np.unique(either_way[seeds.pair_rows], return_index=True)
    among = np.isin(either_way, seeded)
    fold[among] = seeds.pair_numbers[first][np.searchsorted(seeded, either_way[among])] % FOLDS
    judged = np.flatnonzero(verdicts.mention)
    return LabelledCandidates(
        Labels(sampled, positive, negative, verdicts.mention < 0),
        fold,
        seed_rows,
        judged,
        verdicts.mention[judged] > 0,
    )
