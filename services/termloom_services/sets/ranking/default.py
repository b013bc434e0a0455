"""The default method: regression finds terms of the right kind, and other signals pick well-formed ones."""

import numpy as np

from termloom_services.parts import Model
from termloom_services.sets.profiles.store import profiles_part
from termloom_services.sets.query import Ranking, Round
from termloom_services.sets.ranking.calibration import Shortlist, one_sidedness
from termloom_services.sets.ranking.reasons import Explainer
from termloom_services.sets.ranking.regression import fit
from termloom_services.sets.ranking.training_set import from_judgements, from_rivals, from_terms

_SHORTLIST = 2000
_TRAITS_IN_SHORTLISTING = 0.03
_FEW_MEMBERS = 15
_GUESSES = (4, 8)  # With few members, so many of the best proposals are taken for members in turn.
_GUESS_NOISE = 1.5


def score(model: Model, asked: Round) -> Ranking:
    profiles = model.get(profiles_part(model.settings))
    members, names = from_judgements(profiles, asked, asked.accepted, member=True)
    rejected, _ = from_judgements(profiles, asked, asked.rejected, member=False)
    lessons = judged = members + rejected
    fitted = fit(profiles, judged)
    if len(asked.rivals):
        lessons = judged + from_rivals(profiles, asked.rivals, judged, fitted)
        fitted = fit(profiles, lessons)

    rough = fitted.rough_scores(profiles)
    scores = np.full(len(rough), -np.inf, np.float32)
    ids, size = np.flatnonzero(asked.eligible), max(_SHORTLIST, 2 * asked.query.limit)
    if not len(ids):
        return Ranking(scores)
    if len(ids) > size:
        promise = (rough + _TRAITS_IN_SHORTLISTING * profiles.prior)[ids]
        ids = np.sort(ids[np.argpartition(promise, -size)[-size:]])

    shortlist = Shortlist(profiles, asked.terms.count, ids, judged, fitted, rough)
    few = len(members) < _FEW_MEMBERS
    doubt = one_sidedness(shortlist.rows, members.rows) if few else 0
    odds = shortlist.odds(fitted) - doubt
    for count in _GUESSES if few else ():
        guessed = np.argsort(-odds)[:count]
        fitted = fit(profiles, lessons + from_terms(profiles, ids[guessed], member=True, noise=_GUESS_NOISE))
        odds = shortlist.odds(fitted, guessed) - doubt
    scores[ids] = odds
    return Ranking(scores, Explainer(asked, profiles, members, names, fitted))
