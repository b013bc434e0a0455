"""Turns seeds and judgements into weighted labels."""

from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import pair_keys, ranks
from termloom_services.arrays.keys import mix
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Verdicts
from termloom_services.relations.learning.regression import Labels
from termloom_services.relations.learning.seeds import Seeds
from termloom_services.results.mentions import Assertion

FOLDS = 5
_PATTERN_WEIGHT = 3.0  # A judged pattern teaches as much as this many judged mentions.
_VERB_WEIGHT = 20.0
_ROWS_OF_A_KIND, _ROWS_IN_ALL = 40, 4_000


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
    sampled = _shared(seed, (seed >= 0) & unjudged & ~opposite, np.inf)
    seed_rows = np.flatnonzero(sampled)
    stated = seeds.stated(candidates) | np.isin(mentions.pattern_ids, seeds.paraphrases)[mentions.pattern]
    sampled += _at_most(_shared(mentions.pattern, stated & unjudged, np.inf), _VERB_WEIGHT)

    known = (sampled > 0) | (verdicts.mention > 0)
    reverse = pair_keys(mentions.tail.member, mentions.head.member)
    backwards = np.isin(reverse, mentions.pair[sampled > 0]) & ~np.isin(pair, pair[known]) & unjudged
    # A wording that seeds have both ways round says nothing of the direction.
    backwards &= ~np.isin(
        mentions.pattern_ids[mentions.pattern], np.setdiff1d(mentions.pattern_ids[mentions.pattern[known]], 0)
    )
    negative = _at_most(_shared(pair, backwards, np.inf), sampled.sum() / 2)
    negative += _shared(
        mentions.pattern, opposite & unjudged & (verdicts.balance(mentions) <= 0)[mentions.pattern], 1
    )
    by_pattern = _shared(
        mentions.pattern, (of_pattern != 0) & usable & (verdicts.mention == 0), _PATTERN_WEIGHT
    )
    positive = by_pattern * (of_pattern > 0) + (verdicts.mention > 0)
    negative += by_pattern * (of_pattern < 0) + (verdicts.mention < 0)

    either_way = np.minimum(mentions.pair, reverse)
    fold = (mix(either_way) % np.uint64(FOLDS)).astype(int)
    seeded, first = np.unique(either_way[seeds.pair_rows], return_index=True)
    among = np.isin(either_way, seeded)
    fold[among] = seeds.pair_numbers[first][np.searchsorted(seeded, either_way[among])] % FOLDS
    judged = np.flatnonzero(verdicts.mention)
    return LabelledCandidates(
        Labels(sampled, positive, negative), fold, seed_rows, judged, verdicts.mention[judged] > 0
    )


def _shared(kind: np.ndarray, chosen: np.ndarray, most: float) -> np.ndarray:
    """Weights for some chosen rows. Those of one kind share the square root of their number, or `most`."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(chosen))
    rows = rows[np.argsort(kind[rows], kind="stable")]
    _, group, counts = np.unique(kind[rows], return_inverse=True, return_counts=True)
    each = np.clip(_ROWS_IN_ALL // max(len(counts), 1), 1, _ROWS_OF_A_KIND)
    kept = ranks(group) < each
    counts = np.minimum(counts, each)
    weights = np.zeros(len(kind))
    weights[rows[kept]] = (np.minimum(np.sqrt(counts), most) / counts)[group[kept]]
    return weights


def _at_most(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * min(1, total / max(weights.sum(), 1e-9))
