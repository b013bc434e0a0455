"""Weighs a term's regression score against its other signals, and lets the judgements adjust the weights."""

import numpy as np
from scipy.sparse import vstack

from termloom_services.arrays.logistic import fit_logistic
from termloom_services.sets.profiles.blocks import ProfileRows
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.profiles.traits import TRAITS
from termloom_services.sets.profiles.views import WEIGHTS
from termloom_services.sets.ranking.regression import RidgeFit, TrainingSet
from termloom_services.vectors.sparse import used_columns

# What each adds to a term's log-odds until judgements say otherwise.
SIGNALS = {
    "regression": 8.0,
    "conjuncts": 2.0,
    "nearest member": 2.0,
    "nearest rejected": -2.0,
    # Sharing a member's sentences makes a term look like it, whatever its kind.
    "beside a member": -4.0,
    "holds a member": -1.0,
    "inside a member": -1.0,
    "holds a rejected": 0.0,
    "inside a rejected": 0.0,
    # The recogniser calls it a place, say, and the members people.
    "other kind of name": -2.0,
    # Letters in common with any one member, which the regression averages away.
    "spelt like a member": 2.0,
    # "mellitus" mostly stands in "diabetes mellitus", and owes its score to that.
    "inside likely members": -2.0,
}
FEW_MEMBERS = 15
SHORTLIST = 2000
TRAITS_IN_SHORTLISTING = 0.03

_ONE_SIDED = 0.25
_RARE = 10
_LIKELY = 300  # So many of the best terms count as likely members, and the others by their scores.
_LIST_SMOOTHING = 0.3
_RESCALING = 0.5
_L2_PENALTY, _INTERCEPT_PENALTY = 3.0, 0.01
_NONE = np.zeros(0, int)


class Shortlist:
    """The terms that a round looks at closely, followed by the judged ones, whose signals are held out."""

    def __init__(
        self,
        profiles: Profiles,
        count: np.ndarray,
        ids: np.ndarray,
        judged: TrainingSet,
        first: RidgeFit,
        rough: np.ndarray,
    ) -> None:
        self.ids, self.rows = ids, profiles.take(ids)
        self._judged, self._rough, self._correction = judged, rough, first.correction(ids)
        self._indexed = np.flatnonzero(judged.ids >= 0)
        everyone = np.concatenate([ids, judged.ids[self._indexed]])
        self._conjuncts = profiles.conjuncts[everyone]
        # Conjuncts say little about a term that has many contexts of its own.
        self._conjuncts_share = (
            _RARE / (_RARE + count[everyone]) / (self._conjuncts.sum(axis=1) + _LIST_SMOOTHING)
        )
        members, rejected = (
            judged.ids[(judged.member == side) & (judged.ids >= 0)] for side in (True, False)
        )
        settled = len(members) >= FEW_MEMBERS  # Before that, a seed's look-alikes would crowd in.
        self._fixed = np.column_stack(
            [
                *(
                    likeness / profiles.dense_weight
                    for likeness in _nearest(self.rows, judged, self._indexed)
                ),
                _beside(profiles, everyone, members),
                *_overlaps(profiles, everyone, members),
                *_overlaps(profiles, everyone, rejected),
                _other_kind(profiles, everyone, members),
                _spelt_alike(profiles, self.rows, judged, everyone) if settled else np.zeros(len(everyone)),
                settled * _inside_likely(profiles, everyone, count, rough),
                _traits(profiles, everyone, members),
            ]
        )

    @property
    def member(self) -> np.ndarray:
        """The verdicts on the judged terms that follow the shortlist."""
        return self._judged.member[self._indexed]

    def odds(self, fitted: RidgeFit, pseudo: np.ndarray = _NONE) -> np.ndarray:
        """Log-odds, up to a constant."""
        own, judged = self.signals(fitted, pseudo)
        weights = np.array([*SIGNALS.values(), *TRAITS.values()])
        if self.member.any() and not self.member.all():
            weights = _refitted(judged, self.member, weights)
        return own @ weights

    def signals(self, fitted: RidgeFit, pseudo: np.ndarray = _NONE) -> list[np.ndarray]:
        """A column for each of SIGNALS and TRAITS: the shortlist's rows, and the judged terms'.

        The fit's examples start with the judged ones. They end with the shortlist's `pseudo`-labelled places,
        which get their leave-one-out scores.
        """
        scores = fitted.scores(self.rows)
        scores[pseudo] = fitted.held_out[len(fitted.held_out) - len(pseudo) :]
        scores += self._correction
        member, held_out = self.member, fitted.held_out[self._indexed]
        everywhere = self._rough.copy()
        everywhere[self.ids] = scores
        everywhere[self._judged.ids[self._indexed]] = (member + held_out) / 2
        everywhere -= everywhere.mean()
        conjuncts = self._conjuncts @ everywhere * self._conjuncts_share
        # Scores run lower with few seeds, or once the obvious members are found.
        scale = max(np.sort(scores)[-50:][0], 0.01) ** _RESCALING
        signals = np.column_stack(
            [np.concatenate([scores, held_out]) / scale, conjuncts / scale, self._fixed]
        )
        return np.split(signals, [len(scores)])


def one_sidedness(rows: ProfileRows, members: ProfileRows) -> np.ndarray:
    """The log-odds that a term loses for being like just one member, as "Osaka" is like "Tokyo"."""
    likeness = (rows.sparse @ members.sparse.T).toarray() + rows.dense @ members.dense.T
    standard = (likeness - likeness.mean(axis=0)) / likeness.std(axis=0).clip(1e-6)
    return _ONE_SIDED * (standard.max(axis=1) - standard.mean(axis=1))


def _nearest(rows: ProfileRows, judged: TrainingSet, indexed: np.ndarray) -> list[np.ndarray]:
    """For the rows, then the indexed examples: the likeness to the nearest member and rejected term."""
    likeness = judged.rows.dense @ np.vstack([rows.dense, judged.rows.dense[indexed]]).T
    likeness[indexed, len(rows.dense) + np.arange(len(indexed))] = 0
    return [likeness[group].max(axis=0, initial=0) for group in (judged.member, ~judged.member)]


def _overlaps(profiles: Profiles, ids: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
    """Whether each term holds one of the others, and whether it stands inside one."""
    return [
        np.isin(ids, related[others].indices, kind="table") for related in (profiles.wholes, profiles.parts)
    ]


def _other_kind(profiles: Profiles, ids: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Unless the members are mostly names, the kinds that they were given are the recogniser's mistakes."""
    usual = profiles.kinds[members].sum(axis=0) / max(len(members), 1)
    return profiles.kinds[ids] @ (usual.max() - usual) * (usual.sum() > 0.5)


def _spelt_alike(profiles: Profiles, rows: ProfileRows, judged: TrainingSet, ids: np.ndarray) -> np.ndarray:
    """The cosine of each term's letter n-grams with those of the nearest member but itself.

    The terms are the rows, then the judged ones that are in the index.
    """
    letters, indexed = slice(*profiles.views["letters"]), np.flatnonzero(judged.ids >= 0)
    _, own = used_columns(vstack([rows.sparse[:, letters], judged.rows.sparse[:, letters][indexed]], "csr"))
    member = np.flatnonzero(judged.member[indexed])
    cosines = (own @ own[len(rows.dense) + member].T).toarray() / WEIGHTS["letters"]
    return cosines.max(axis=1, initial=0, where=ids[:, None] != judged.ids[indexed[member]])


def _inside_likely(profiles: Profiles, ids: np.ndarray, count: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """The share of each term's occurrences that lie within longer terms which score well."""
    wholes, likely = profiles.wholes[ids], max(np.sort(rough[ids])[-_LIKELY:][0], 0.01)
    covering = count[wholes.indices] * np.clip(rough[wholes.indices] / likely, 0, 1)
    owner = np.repeat(np.arange(len(ids)), np.diff(wholes.indptr))
    return np.minimum(np.bincount(owner, covering, len(ids)) / count[ids], 1)


def _traits(profiles: Profiles, ids: np.ndarray, members: np.ndarray) -> np.ndarray:
    """A term is not faulted for what the members are too, nor favoured for being better formed than they."""
    traits = profiles.traits[ids]
    if not len(members):
        return traits
    usual, sign = profiles.traits[members].mean(axis=0), np.sign(list(TRAITS.values()))
    return np.where(sign * traits > sign * usual, usual, traits)


def _beside(profiles: Profiles, ids: np.ndarray, members: np.ndarray) -> np.ndarray:
    """How far each term's sentences are those of a member that it is not listed with."""
    if not len(members):
        return np.zeros(len(ids))
    _, rows = used_columns(profiles.sentences[np.concatenate([ids, members])])
    shared = (
        (rows[: len(ids)] @ rows[len(ids) :].T)
        .toarray()
        .max(axis=1, initial=0, where=ids[:, None] != members)
    )
    return shared * ~np.isin(ids, profiles.conjuncts[members].indices, kind="table")


def _refitted(signals: np.ndarray, member: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Logistic regression with a Gaussian prior around the usual weights and a nearly free intercept."""
    design = np.column_stack([signals - signals.mean(axis=0), np.ones(len(signals))])
    penalty = np.append(np.full(len(weights), _L2_PENALTY), _INTERCEPT_PENALTY)
    return fit_logistic(design, member, np.append(weights, 0), penalty)[:-1]
