"""Relations over the same sets serve as each other's negatives.

A rival's claims come from its seeds and judgements, never from what it has learned. So no relation waits for
another, and learning one again changes nothing for the rest.
"""

from collections.abc import Sequence

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.groups import best_of, pair_keys
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.candidates.twins import Twins
from termloom_services.relations.definition import Rival, Verdicts
from termloom_services.relations.learning.seeds import Claims, find_seeds
from termloom_services.relations.learning.weighting import at_most, shared_weights

_PAIRS_FOR_A_WORDING, _PAIRS_FOR_A_REJECTION = 2, 3
_CLAIM_WEIGHT, _MOST_WEIGHT = 1.5, 40.0  # In judgements: of one claim, and of all that a rival makes.
_WORDING_WEIGHT = 2.0
# A rival's claims count this much before any is rejected, and not at all once this share of them is accepted.
_FIRST_TRUST, _OVERLAP, _PRIOR_JUDGEMENTS = 0.2, 0.4, 2
_PROBES = 3


def find_claims(text: Text, words: Words, candidates: Candidates, rivals: Sequence[Rival]) -> Claims:
    if not rivals:
        return Claims()
    weights = [_claimed(text, words, candidates, rival) for rival in rivals]
    rows = [np.flatnonzero(weight) for weight in weights]
    return Claims(
        np.concatenate(rows),
        np.repeat(np.arange(len(rivals)), list(map(len, rows))),
        np.concatenate([weight[own] for weight, own in zip(weights, rows, strict=True)]),
    )


def _claimed(text: Text, words: Words, candidates: Candidates, rival: Rival) -> np.ndarray:
    """Its accepted mentions, its seeds, and the wordings that it is sure of."""
    mentions, pair = candidates.mentions, candidates.pairs.of_candidates
    seeds = find_seeds(text, words, candidates, rival.definition)
    verdicts = Verdicts.of(mentions, rival.judgements)
    standing = candidates.is_original & (verdicts.mention == 0) & (verdicts.pattern[mentions.pattern] >= 0)
    seeded = standing & np.isin(np.arange(len(candidates)), seeds.pair_rows)
    accepted, size = verdicts.mention > 0, len(mentions.pattern_ids)
    uses = np.unique(pair_keys(mentions.pattern, pair)[seeded | accepted])
    rejections = np.bincount(mentions.pattern, verdicts.mention < 0, size)
    needed = _PAIRS_FOR_A_WORDING + _PAIRS_FOR_A_REJECTION * rejections
    sure = (np.bincount(uses >> 32, minlength=size) >= needed) & (mentions.pattern_ids != 0)
    worded = standing & (seeds.stated(candidates) | (sure | (verdicts.pattern > 0))[mentions.pattern])
    weight = (
        accepted
        + shared_weights(pair, seeded, np.inf)
        + shared_weights(mentions.pattern, worded, _WORDING_WEIGHT)
    )
    return Twins.of(mentions).either(weight) if seeds.symmetric else weight


def rival_negatives(
    candidates: Candidates, claims: Claims, verdicts: Verdicts, known: np.ndarray
) -> np.ndarray:
    """A weight for each candidate. `known` marks the relation's own seeds and accepted mentions.

    Two relations may overlap or be the same. So a rival counts less the more of its claims are among those,
    more the more of them were rejected, and never against their pairs or wordings.
    """
    mentions, negative = candidates.mentions, np.zeros(len(candidates))
    if not len(claims.row):
        return negative
    pair, wording = mentions.unordered_pair, mentions.pattern_ids[mentions.pattern]
    own = np.isin(wording, np.setdiff1d(wording[known], 0)) | np.isin(pair, pair[known])
    for rival in np.unique(claims.rival):
        rows, weight = (
            candidates.original[claims.row[claims.rival == rival]],
            claims.weight[claims.rival == rival],
        )
        shared, apart = (len(np.unique(pair[rows][which[rows]])) for which in (known, verdicts.mention < 0))
        trust = (apart + _FIRST_TRUST * _PRIOR_JUDGEMENTS) / (apart + _PRIOR_JUDGEMENTS)
        trust *= max(1 - shared / (shared + apart + 1) / _OVERLAP, 0)
        weight = trust * at_most(_CLAIM_WEIGHT * weight * ~own[rows], _MOST_WEIGHT)
        np.maximum.at(negative, rows, weight)  # Rivals may be the same among themselves too.
    return negative


def rival_probes(
    candidates: Candidates, claims: Claims, verdicts: Verdicts, confidence: np.ndarray, askable: np.ndarray
) -> np.ndarray:
    """Each rival's likeliest claim, until a few are judged: the answer says whether the two overlap."""
    rows = candidates.original[claims.row]
    judged = np.bincount(claims.rival, verdicts.mention[rows] != 0)[claims.rival]
    wanted = askable[rows] & (judged < _PRIOR_JUDGEMENTS)
    return np.unique(rows[wanted][best_of(claims.rival[wanted], confidence[rows[wanted]])])[:_PROBES]
