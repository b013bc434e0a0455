"""The default method: regression finds terms of the right kind, and other signals pick well-formed ones."""

import numpy as np

from termloom_services.arrays.groups import best_among
from termloom_services.parts import Model
from termloom_services.sets.profiles.store import PROFILES, Profiles
from termloom_services.sets.query import Ranking, Round
from termloom_services.sets.ranking.calibration import (
    FEW_MEMBERS,
    SHORTLIST,
    TRAITS_IN_SHORTLISTING,
    Shortlist,
    one_sidedness,
)
from termloom_services.sets.ranking.reasons import Explainer
from termloom_services.sets.ranking.regression import fit
from termloom_services.sets.ranking.training_set import from_terms, learn

_PSEUDO_LABELS = (4, 8)  # Self-training with few members: so many of the best proposals, in turn.
_PSEUDO_LABEL_NOISE = 1.5
_SETTLED_SHORTLIST = 700  # With many members, the rough scores are close to the final ones.


def score(model: Model, asked: Round) -> Ranking:
    return rank_terms(model.get(PROFILES), asked)


def rank_terms(profiles: Profiles, asked: Round) -> Ranking:
    members, judged, training_set, names, fitted = learn(profiles, asked)
    rough = fitted.rough_scores(profiles)
    scores = np.full(len(rough), -np.inf, np.float32)
    promise = rough + TRAITS_IN_SHORTLISTING * profiles.prior
    few, limit = len(members) < FEW_MEMBERS, asked.query.limit
    size = SHORTLIST if few else min(max(_SETTLED_SHORTLIST, 10 * limit), SHORTLIST)
    ids = best_among(promise, asked.eligible, max(size, 2 * limit))
    if not len(ids):
        return Ranking(scores)

    shortlist = Shortlist(profiles, asked.terms.count, ids, judged, fitted, rough)
    penalty = one_sidedness(shortlist.rows, members.rows) if few else 0
    odds = shortlist.odds(fitted) - penalty
    for count in _PSEUDO_LABELS if few else ():
        pseudo = np.argsort(-odds)[:count]
        fitted = fit(
            profiles, training_set + from_terms(profiles, ids[pseudo], member=True, noise=_PSEUDO_LABEL_NOISE)
        )
        odds = shortlist.odds(fitted, pseudo) - penalty
    scores[ids] = odds
    return Ranking(scores, Explainer(asked, profiles, members, names, fitted))
