"""Expansion without a judge.

Each round takes the best proposals as lightly weighted members. Before that, it checks the way back: as seeds
by themselves, they must lead to the oldest members. Terms of a neighbouring class lead to their own instead.
"""

from dataclasses import replace

from termloom_services.expansion.expand import expand, look_up, rank
from termloom_services.expansion.query import Query
from termloom_services.parts import Model
from termloom_shared.plain import Json, Progress, no_progress

UNJUDGED_WEIGHT = 0.3

_FEWEST_A_ROUND, _MOST_A_ROUND = 4, 100
_FEWEST_OLDEST, _MOST_OLDEST = 10, 100
_WAY_BACK = 200  # Half of the oldest members must be among this many proposals,
_WAY_BACK_SHARE = 0.1  # or in a small corpus among this share of its terms.


def grow(
    model: Model, query: Query, size: int, stop_at_drift: bool = True, progress: Progress = no_progress
) -> Json:
    """`size` counts the seeds too."""
    unknown, asked = expand(model, replace(query, limit=1))["unknown"], look_up(model, query)
    ids = asked.accepted.ids[asked.accepted.ids >= 0]
    members = asked.terms.term.take(ids[asked.terms.count[ids] >= query.min_count]).to_pylist()
    reach = min(_WAY_BACK, int(_WAY_BACK_SHARE * len(asked.terms)))
    added: list[Json] = []
    stopped, number = "size", 0
    while (room := size - len(query.seeds)) > 0:
        progress(len(query.seeds), size)
        step = min(max(_FEWEST_A_ROUND, len(members) // 4), _MOST_A_ROUND)
        batch = rank(model, replace(query, limit=step))
        if not batch or (stop_at_drift and not _leads_back(model, query, batch, members, reach)):
            stopped = "drift" if batch else "exhausted"
            break
        batch, number = batch[:room], number + 1
        added += [asked.terms.entry(term) | {"round": number} for term in asked.terms.ids(asked.words, batch)]
        members += batch
        weights = {**query.weights, **dict.fromkeys(batch, UNJUDGED_WEIGHT)}
        query = replace(query, seeds=[*query.seeds, *batch], weights=weights)
    return {"added": added, "stopped": stopped, "unknown": unknown}


def _leads_back(model: Model, query: Query, batch: list[str], members: list[str], reach: int) -> bool:
    oldest = members[: min(max(_FEWEST_OLDEST, len(members) // 3), _MOST_OLDEST)]
    back = replace(query, seeds=batch, limit=max(reach, len(members)))
    return 2 * len(set(oldest).intersection(rank(model, back))) >= len(oldest)
