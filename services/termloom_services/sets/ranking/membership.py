"""The chance that each term belongs to a class, calibrated on the judgements, each held out in turn."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from termloom_services.arrays.groups import best_among
from termloom_services.arrays.logistic import fit_logistic
from termloom_services.sets.profiles.store import ProfileRows, Profiles
from termloom_services.sets.profiles.traits import TRAITS
from termloom_services.sets.query import Round
from termloom_services.sets.ranking.calibration import SIGNALS, TRAITS_IN_SHORTLISTING, Shortlist
from termloom_services.sets.ranking.training_set import Learnt

# A proposal should be well attested and new. A member need not be, so some signs count otherwise here.
_WEIGHTS = {
    **SIGNALS,
    **TRAITS,
    "conjuncts": 3.5,
    "nearest member": 2.5,
    "is name": 1.0,
    **dict.fromkeys(("holds a rejected", "inside a rejected", "cohesion", "name cohesion"), 0.5),
    **dict.fromkeys(("complete", "frequent", "one document", "prefixed", "suffixed"), 0.0),
    **dict.fromkeys(("holds a member", "tiny"), -0.5),
    "name length": -0.75,
    **dict.fromkeys(("nearest rejected", "beside a member", "length"), -1.0),
    **dict.fromkeys(("other kind of name", "rarely whole"), -1.5),
}
_L2_PENALTY, _INTERCEPT_PENALTY = 10.0, 0.1
_COUNT_IN_SHORTLISTING = 0.03
_ENOUGH_REJECTED = 20


@dataclass(frozen=True)
class Membership:
    """The unjudged terms that are likeliest to be members. All others are very unlikely to."""

    ids: np.ndarray
    rows: ProfileRows
    chance: np.ndarray


def estimate_membership(profiles: Profiles, asked: Round, learnt: Learnt, size: int) -> Membership:
    rough, count = learnt.fitted.rough_scores(profiles), asked.terms.count
    promise = rough + TRAITS_IN_SHORTLISTING * profiles.prior
    ids = best_among(promise + _COUNT_IN_SHORTLISTING * np.log(count, dtype=np.float32), asked.eligible, size)
    if not len(ids):
        return Membership(ids, profiles.take(ids), np.zeros(0))
    shortlist = Shortlist(profiles, count, ids, learnt.judged, learnt.fitted, rough)
    own, judged = shortlist.signals(learnt.fitted)
    member, weights = shortlist.member, np.array(list(_WEIGHTS.values()))
    centre = (judged if len(judged) else own).mean(axis=0)
    own, judged = own - centre, judged - centre

    # Members alone don't show where a class ends. Without rejections, that is after the first few proposals,
    # or among the members if they are many.
    few = np.sort(own @ weights)[-1 - min(len(own) - 1, int(len(count) ** 0.5 / 6))] - 1
    usual = np.median(judged[member] @ weights) if member.sum() >= _ENOUGH_REJECTED else few
    prior = np.append(weights, -min(few, usual))
    penalty = np.append(np.full(len(weights), _L2_PENALTY), _INTERCEPT_PENALTY)
    fitted = fit_logistic(np.column_stack([judged, np.ones(len(judged))]), member, prior, penalty)
    fitted = prior + (fitted - prior) * min(1, np.count_nonzero(~member) / _ENOUGH_REJECTED)
    return Membership(ids, shortlist.rows, expit(own @ fitted[:-1] + fitted[-1]))
