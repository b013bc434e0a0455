"""Sets to start from, for a user who has no seeds: tight groups of key phrases, each expanded once."""

import re

import numpy as np

from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.keyness import key_phrases
from termloom_services.parts import TEXT, Model
from termloom_services.sets.expand import rank
from termloom_services.sets.profiles.store import profiles_part
from termloom_services.sets.query import Query
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Json, Progress, no_progress

_KEY_PHRASES = 2000
_NEIGHBOURS, _SEEDS = 8, 3
_TRIES_A_SET = 4
_OFTEN = 5
# An expansion this long stands for a set's whole class, which then starts no second set.
_CLAIMED = 150


def suggest_sets(
    model: Model, limit: int, size: int, where: Json, progress: Progress = no_progress
) -> list[Json]:
    text, terms, profiles = model.get(TEXT), model.get(TERMS), model.get(profiles_part(model.settings))
    key = key_phrases(text, terms, where)
    # Rare terms make poor seeds, and look alike for lack of contexts.
    least = min(_OFTEN, np.sort(key.counts)[-_KEY_PHRASES // 4 :].min(initial=_OFTEN))
    ids, scores = (values[key.counts >= least][:_KEY_PHRASES] for values in (key.ids, key.scores))
    if len(ids) <= _SEEDS:
        return []
    names = terms.term.take(ids).to_pylist()
    meanings, features = unit_rows(profiles.dense[ids]), unit_rows(profiles.sparse[ids])
    alike = meanings @ meanings.T + (features @ features.T).toarray()
    nested = profiles.parts[ids][:, ids].toarray() > 0  # "renal failure" is no second seed for "failure".
    alike[nested | nested.T | np.eye(len(ids), dtype=bool)] = -1
    neighbours = np.argsort(-alike, axis=1)[:, : min(_NEIGHBOURS, len(ids) - 1)]
    tightness = alike[neighbours[:, :, None], neighbours[:, None, :]].clip(0).mean(axis=(1, 2))
    promise = tightness * np.sqrt(scores)[neighbours].mean(axis=1)

    sets: list[Json] = []
    claimed: set[str] = set()
    tries, reach = 0, min(_CLAIMED, max(size, len(ids) // limit) // 2)
    for centre in np.argsort(-promise, kind="stable"):
        group = np.r_[centre, neighbours[centre]]
        seeds = [names[member] for member in np.sort(group[:_SEEDS])]
        if claimed.intersection(seeds) or sum(names[member] in claimed for member in group) > len(group) // 3:
            continue
        progress(len(sets), limit)
        rivals = [member for earlier in sets for member in earlier["members"]]
        found = seeds + rank(model, Query(seeds, rivals=rivals, limit=max(size, reach), min_count=least // 2))
        if len(claimed.intersection(found[:size])) <= size // 4:
            sets.append({"name": _name(seeds[0]), "seeds": seeds, "members": found[:size]})
        claimed.update(found[: max(reach, _SEEDS)])
        if len(sets) == limit or (tries := tries + 1) == _TRIES_A_SET * limit:
            break
    return sets


def _name(seed: str) -> str:
    """Fit to name a stored set."""
    return "-".join(re.findall(r"[^\W_]+", seed.lower()))[:60] or "set"
