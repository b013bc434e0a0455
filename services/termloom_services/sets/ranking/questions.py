"""What an open set asks: terms that are doubtful, widespread and unlike each other."""

import numpy as np

from termloom_services.arrays.groups import pair_keys
from termloom_services.parts import Model
from termloom_services.sets.profiles.store import PROFILES, ProfileRows
from termloom_services.sets.query import Ranking, Round
from termloom_services.sets.ranking import default
from termloom_services.sets.ranking.calibration import FEW_MEMBERS, SHORTLIST
from termloom_services.sets.ranking.membership import estimate_membership
from termloom_services.sets.ranking.reasons import Explainer
from termloom_services.vectors.sparse import used_columns

_WIDESPREAD = 50  # Documents. More add nothing.
_SPREAD_POWER = 1 / 3  # With more, the rare terms that most mentions are of would never be judged.
_ABBREVIATION = 0.3  # It follows its long form.
_COMPARED = 150


def score(model: Model, asked: Round) -> Ranking:
    """Until the class has taken shape, the likeliest members teach most."""
    if len(asked.accepted) < FEW_MEMBERS:
        return default.score(model, asked)
    profiles = model.get(PROFILES)
    likely = estimate_membership(profiles, asked, max(SHORTLIST, 2 * asked.query.limit), cautious=False)
    learnt, ids, starts = likely.learnt, likely.ids, profiles.long_forms.indptr
    doubt = likely.chance * (1 - likely.chance) * np.where(starts[ids + 1] > starts[ids], _ABBREVIATION, 1)
    at_most = doubt * asked.terms.count[ids].clip(1, _WIDESPREAD) ** _SPREAD_POWER
    close = np.argsort(-at_most, kind="stable")[: 3 * _COMPARED]
    worth = doubt.copy()
    worth[close] *= _spread(asked, ids[close]) ** _SPREAD_POWER
    best = np.argsort(-worth, kind="stable")[:_COMPARED]
    if len(best):
        varied = _varied(likely.rows.take(best), worth[best])
        worth *= varied.min() / max(worth[best].min(), 1e-300)  # The others stay behind them.
        worth[best] = varied
    scores = np.full(len(asked.terms), -np.inf, np.float32)
    scores[ids] = np.log(worth.clip(1e-30))
    return Ranking(scores, Explainer(asked, profiles, learnt.members, learnt.names, learnt.fitted))


def _spread(asked: Round, ids: np.ndarray) -> np.ndarray:
    """In how many documents each term stands."""
    found = asked.terms.occurrences(ids, _WIDESPREAD)
    places = np.unique(pair_keys(found.phrase, asked.text.tokens.stretch_of(found.start)))
    return np.bincount(places >> 32, minlength=len(ids))


def _varied(rows: ProfileRows, worth: np.ndarray) -> np.ndarray:
    """What each is worth once the better ones are judged: the less, the more it is like them."""
    _, sparse = used_columns(rows.sparse)
    products = (sparse @ sparse.T).toarray() + rows.dense @ rows.dense.T
    lengths = np.sqrt(np.diag(products)).clip(1e-6)
    unlike = 1 - (products / lengths / lengths[:, None]).clip(0, 0.99)
    worth, left = worth.copy(), np.ones(len(worth), bool)
    for _ in range(len(worth)):
        chosen = np.argmax(np.where(left, worth, -1))
        left[chosen] = False
        worth[left] *= unlike[chosen, left]
    return worth
