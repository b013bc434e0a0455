"""Makes a round's training set out of the judged terms and the members of other sets."""

from typing import NamedTuple

import numpy as np

from termloom_services.arrays.groups import positions_in
from termloom_services.corpus.matching import Matches
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.query import Judged, Round
from termloom_services.sets.ranking.regression import RidgeFit, TrainingSet, fit

_MEMBER_NOISE = 0.8
_REJECTED_NOISE = 0.5
_RIVAL_NOISE = 3.0
_MOST_JUDGED = 300
_MOST_RIVALS = 100
_LEAST_WEIGHT = 1e-6


class Learnt(NamedTuple):
    """A round's regression, and what it was fitted to."""

    members: TrainingSet
    judged: TrainingSet  # The members, then the rejected terms.
    training_set: TrainingSet  # Those, and the weaker negatives.
    names: list[str]  # The members' phrases.
    fitted: RidgeFit


def learn(profiles: Profiles, asked: Round, further: TrainingSet | None = None) -> Learnt:
    """The `further` examples come last."""
    members, names = from_judgements(profiles, asked, asked.accepted, member=True)
    training_set = judged = members + from_judgements(profiles, asked, asked.rejected, member=False)[0]
    if len(asked.rivals):
        training_set += _from_rivals(profiles, asked.rivals, judged, fit(profiles, judged))
    if further:
        training_set += further
    return Learnt(members, judged, training_set, names, fit(profiles, training_set))


def from_terms(profiles: Profiles, ids: np.ndarray, *, member: bool, noise: float) -> TrainingSet:
    return TrainingSet(profiles.take(ids), ids, np.full(len(ids), member), np.full(len(ids), noise))


def from_judgements(
    profiles: Profiles, asked: Round, judged: Judged, *, member: bool
) -> tuple[TrainingSet, list[str]]:
    """The phrases as examples, or an even sample of very many, and the phrase of each example."""
    chosen = _sample(np.arange(len(judged)), _MOST_JUDGED)
    inside, outside = chosen[judged.ids[chosen] >= 0], chosen[judged.ids[chosen] < 0]
    rows = profiles.take(judged.ids[inside])
    if len(outside):
        found = Matches(
            positions_in(outside, judged.outside.phrase), judged.outside.start, judged.outside.end
        )
        phrases = [judged.phrases[number] for number in outside]
        rows += profiles.rows_of(asked.text, asked.words.vocabulary, found.take(found.phrase >= 0), phrases)
    chosen = np.concatenate([inside, outside])
    noise = (_MEMBER_NOISE if member else _REJECTED_NOISE) / judged.weights[chosen].clip(_LEAST_WEIGHT)
    training_set = TrainingSet(rows, judged.ids[chosen], np.full(len(chosen), member), noise)
    return training_set, [judged.phrases[number] for number in chosen]


def _from_rivals(profiles: Profiles, rivals: Judged, judged: TrainingSet, fitted: RidgeFit) -> TrainingSet:
    """Weak negatives. Sets may overlap, so a rival that looks much like a member is none."""
    ids = _sample(rivals.ids[rivals.ids >= 0], 5 * _MOST_RIVALS)
    unlike = fitted.scores(profiles.take(ids)) < fitted.held_out[judged.member].mean() / 2
    return from_terms(profiles, _sample(ids[unlike], _MOST_RIVALS), member=False, noise=_RIVAL_NOISE)


def _sample(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
