"""The chance that each term belongs to a class, calibrated on the judgements, each held out in turn."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import best_among
from termloom_services.arrays.logistic import fit_logistic
from termloom_services.arrays.ranges import spread
from termloom_services.sets.profiles.blocks import ProfileRows
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.profiles.traits import TRAITS
from termloom_services.sets.query import Round
from termloom_services.sets.ranking.calibration import SIGNALS, TRAITS_IN_SHORTLISTING, Shortlist
from termloom_services.sets.ranking.training_set import Learnt, from_terms, learn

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
    "same kind of name": 2.0,
    "like the average member": 8.0,
    "holds a verb": -1.0,
}
_AVERAGED = ("tags", "word2vec", "themes")
# The judged terms are commoner than most, so what rarity means for a set must be free to show.
_L2_PENALTIES = dict.fromkeys(_WEIGHTS, 10.0) | {"seen once": 1.0, "frequent": 1.0, "intercept": 0.1}
_COMMON, _COMMON_NOISE = 120, 5.0
_COUNT_IN_SHORTLISTING = 0.03
_MANY_MEMBERS = _ENOUGH_REJECTED = 20
_UNTRIED_EXTENSION = 4.0  # Only rejections can show whether "cocaine use" is a member, as "crack cocaine" is.


@dataclass(frozen=True)
class Membership:
    """The unjudged terms that are likeliest to be members. All others are very unlikely to."""

    learnt: Learnt
    ids: np.ndarray
    rows: ProfileRows
    chance: np.ndarray


def estimate_membership(profiles: Profiles, asked: Round, size: int, *, cautious: bool) -> Membership:
    """While few terms are rejected, labels must be `cautious`. Questions must not, or none would ever be."""
    # Common terms are alike in having many contexts, and the random negatives are all rare.
    eligible = np.flatnonzero(asked.eligible)
    common = eligible[
        np.unique(np.geomspace(1, 1 + len(eligible) // 10, _COMMON).astype(int) - 1)[: len(eligible)]
    ]
    learnt = learn(profiles, asked, from_terms(profiles, common, member=False, noise=_COMMON_NOISE))
    fitted = learnt.fitted
    rough, count = fitted.rough_scores(profiles), asked.terms.count
    promise = rough + TRAITS_IN_SHORTLISTING * profiles.prior
    ids = best_among(promise + _COUNT_IN_SHORTLISTING * np.log(count, dtype=np.float32), asked.eligible, size)
    ids = np.union1d(ids, common)
    if not len(ids):
        return Membership(learnt, ids, profiles.take(ids), np.zeros(0))
    shortlist = Shortlist(profiles, count, ids, learnt.judged, fitted, rough)
    known = learnt.judged.ids[learnt.judged.ids >= 0]
    further = _further_signals(profiles, asked, np.append(ids, known), known[shortlist.member])
    own, judged = np.split(
        np.hstack([np.vstack(shortlist.signals(fitted, np.searchsorted(ids, common))), further]), [len(ids)]
    )
    member, weights = shortlist.member, np.array(list(_WEIGHTS.values()))
    trust = min(1, np.count_nonzero(~member) / _ENOUGH_REJECTED) if cautious else 1
    weights[list(_WEIGHTS).index("holds a member")] -= _UNTRIED_EXTENSION * (1 - trust)
    centre = (judged if len(judged) else own).mean(axis=0)
    own, judged = own - centre, judged - centre

    # Members alone don't show where a class ends. Without rejections, that is after the first few proposals,
    # or among the members if they are many.
    if member.sum() >= _MANY_MEMBERS:
        end = np.median(judged[member] @ weights)
    else:
        end = first_proposals_end(own @ weights, len(count)) - 1
    prior = np.append(weights, -end)
    penalty = np.array(list(_L2_PENALTIES.values()))
    found = fit_logistic(np.column_stack([judged, np.ones(len(judged))]), member, prior, penalty)
    found = prior + (found - prior) * trust
    return Membership(learnt, ids, shortlist.rows, expit(own @ found[:-1] + found[-1]))


def first_proposals_end(odds: np.ndarray, terms: int) -> float:
    """The log-odds of the last proposal that needs no judge. Of more terms, more are that safe."""
    return float(np.sort(odds)[-1 - min(len(odds) - 1, int(terms**0.5 / 6))])


def _further_signals(profiles: Profiles, asked: Round, ids: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The last of _WEIGHTS. A member is compared with the others."""
    is_member = np.isin(ids, members)

    def likeness(own: np.ndarray, of_members: np.ndarray) -> np.ndarray:
        total = own @ of_members.sum(axis=0) - is_member * np.einsum("ij,ij->i", own, own)
        return total / np.maximum(len(members) - is_member, 1)

    averaged = np.r_[tuple(slice(*profiles.views[name]) for name in _AVERAGED if name in profiles.views)]
    alike = likeness(*(profiles.dense[some][:, averaged] for some in (ids, members)))
    first = asked.terms.offsets[ids]
    owner, token = spread(asked.terms.start[first], asked.terms.end[first])
    verbs = np.bincount(owner, asked.text.tags.pos[token] == Pos.VERB, len(ids)) > 0
    return np.column_stack(
        [likeness(profiles.kinds[ids], profiles.kinds[members]), alike, verbs * (np.bincount(owner) > 1)]
    )
