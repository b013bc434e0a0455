"""Expansion without a judge.

Each round takes the best proposals as lightly weighted members, and checks the way back: as seeds by
themselves, they must lead to the oldest members. Terms of a neighbouring class lead to their own instead.
It takes no member of a rival set, nor a term that is plainly more like a rival's members.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.parts import Model
from termloom_services.sets.expand import expand, look_up, rank
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.query import Query
from termloom_services.sets.ranking.regression import fit
from termloom_services.sets.ranking.training_set import from_judgements
from termloom_shared.plain import Json, Progress, no_progress

UNJUDGED_WEIGHT = 0.3

_FEWEST_A_ROUND, _MOST_A_ROUND = 4, 100
_OLDEST = 12
_WAY_BACK = 30  # Half of the oldest members must be among this many proposals,
_WAY_BACK_SHARE = 0.1  # or in a small corpus among this share of its terms.
_FAILED_CHECKS = 2  # A round that fails the check is kept if the next one passes.
_RIVAL_MARGIN = 1.2  # A term is left to a rival whose score for it is this many times the set's own.


def grow(
    model: Model,
    query: Query,
    size: int,
    stop_at_drift: bool = True,
    progress: Progress = no_progress,
    rivals: Sequence[Sequence[str]] = (),
) -> Json:
    """`size` counts the seeds too. `rivals` has all members of each rival, and by default is the query's."""
    rivals = [members for members in rivals or [query.rivals] if members]
    unknown = expand(model, replace(query, limit=1))["unknown"]
    taken = [member for members in rivals for member in members]
    asked = look_up(model, replace(query, undecided=[*query.undecided, *taken]))
    ids = asked.accepted.ids[asked.accepted.ids >= 0]
    members = asked.terms.term.take(ids[asked.terms.matches[ids] >= query.min_count]).to_pylist()
    # Members that people gave must not crowd the oldest ones out of the way back.
    back = replace(
        query,
        undecided=[*query.undecided, *members[_OLDEST:]],
        limit=min(_WAY_BACK, max(_OLDEST, int(_WAY_BACK_SHARE * len(asked.terms)))),
    )
    # With no judge, what never stands as a whole name or phrase is passed over.
    whole = asked.terms.wholes > 0
    free = whole & asked.eligible & ~_left_to_rivals(model, asked.terms, query.seeds, rivals)
    room, rounds, sound, stopped = max(0, size - len(query.seeds)), list[list[str]](), 0, "size"
    while (added := sum(map(len, rounds[:sound]))) < room:
        progress(added, room)
        step = min(max(_FEWEST_A_ROUND, len(members) // 4), _MOST_A_ROUND)
        if not (batch := rank(model, replace(query, limit=step), among=free)):
            stopped = "exhausted"
            break
        rounds.append(batch)
        if not stop_at_drift or _leads_to(members[:_OLDEST], model, replace(back, seeds=batch)):
            sound = len(rounds)
        elif len(rounds) - sound == _FAILED_CHECKS:
            stopped = "drift"
            break
        members += batch
        weights = {**query.weights, **dict.fromkeys(batch, UNJUDGED_WEIGHT)}
        query = replace(query, seeds=[*query.seeds, *batch], weights=weights)
    found = [
        asked.terms.entry(term) | {"round": number}
        for number, batch in enumerate(rounds[:sound], 1)
        for term in asked.terms.ids(asked.words, batch)
    ]
    return {"added": found[:room], "stopped": stopped, "unknown": unknown}


def _left_to_rivals(
    model: Model, terms: TermIndex, members: Sequence[str], rivals: Sequence[Sequence[str]]
) -> np.ndarray:
    """A mask of the terms. It is settled before growth, as a set that has drifted would claim its way."""
    left = np.zeros(len(terms), bool)
    if not rivals:
        return left
    bar = _RIVAL_MARGIN * _likeness(model, members).clip(0)
    claimed = np.zeros(len(bar), bool)
    for rival in rivals:
        claimed |= _likeness(model, rival) > bar
    same = model.get(TERMS).ids_of_keys(terms.keys)  # The method may have an index of its own.
    left[terms.by_key[same >= 0]] = claimed[same[same >= 0]]
    return left


def _likeness(model: Model, members: Sequence[str]) -> np.ndarray:
    """Each term's score in standard deviations, in which sets of any size can be compared."""
    profiles, asked = model.get(PROFILES), look_up(model, Query(members))
    if not len(asked.accepted):
        return np.zeros(len(asked.terms))
    examples, _ = from_judgements(profiles, asked, asked.accepted, member=True)
    scores = fit(profiles, examples).rough_scores(profiles)
    scores /= max(scores.std(), 1e-6)
    scores[asked.accepted.ids[asked.accepted.ids >= 0]] = np.inf
    return scores


def _leads_to(oldest: list[str], model: Model, query: Query) -> bool:
    return 2 * len(set(oldest).intersection(rank(model, query))) >= len(oldest)
