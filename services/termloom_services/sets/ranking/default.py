"""The default method: regression finds terms of the right kind, and other signals pick well-formed ones."""

import numpy as np

from termloom_services.parts import Model
from termloom_services.sets.profiles.store import profiles_part
from termloom_services.sets.query import Ranking, Round
from termloom_services.sets.ranking.calibration import FEW_MEMBERS, Shortlist, one_sidedness
from termloom_services.sets.ranking.reasons import Explainer
from termloom_services.sets.ranking.regression import fit
from termloom_services.sets.ranking.training_set import from_judgements, from_rivals, from_terms

_SHORTLIST = 2000
_TRAITS_IN_SHORTLISTING = 0.03
_PSEUDO_LABELS = (4, 8)  # Self-training with few members: so many of the best proposals, in turn.
_PSEUDO_LABEL_NOISE = 1.5


def score(model: Model, asked: Round) -> Ranking:
    profiles = model.get(profiles_part(model.settings))
    members, names = from_judgements(profiles, asked, asked.accepted, member=True)
    rejected, _ = from_judgements(profiles, asked, asked.rejected, member=False)
    training_set = judged = members + rejected
    fitted = fit(profiles, judged)
    if len(asked.rivals):
        training_set = judged + from_rivals(profiles, asked.rivals, judged, fitted)
        fitted = fit(profiles, training_set)

    rough = fitted.rough_scores(profiles)
    scores = np.full(len(rough), -np.inf, np.float32)
    ids, size = np.flatnonzero(asked.eligible), max(_SHORTLIST, 2 * asked.query.limit)
    if not len(ids):
        return Ranking(scores)
    if len(ids) > size:
        promise = (rough + _TRAITS_IN_SHORTLISTING * profiles.prior)[ids]
        ids = np.sort(ids[np.argpartition(promise, -size)[-size:]])

    shortlist = Shortlist(profiles, asked.terms.count, ids, judged, fitted, rough)
    few = len(members) < FEW_MEMBERS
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
