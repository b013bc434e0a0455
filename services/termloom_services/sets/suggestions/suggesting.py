"""Sets to start from: the best groups of key terms that repeat no better one, each named from the text."""

import re
from itertools import count

import numpy as np

from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.ranking import rank_terms
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Model
from termloom_services.sets.expand import rank
from termloom_services.sets.profiles.store import profiles_part
from termloom_services.sets.query import Query
from termloom_services.sets.suggestions.aliases import distinct_concepts, find_aliases
from termloom_services.sets.suggestions.choosing import broader_groups, distinct_groups
from termloom_services.sets.suggestions.class_nouns import find_class_nouns, kinds_of, plural_spelling
from termloom_services.sets.suggestions.groups import CORE, grow_groups
from termloom_services.sets.suggestions.naming import Namer
from termloom_services.sets.suggestions.pool import Pool, gather_pool
from termloom_services.sets.suggestions.scoring import score_groups
from termloom_shared.plain import Json, Progress, no_progress

_SEEDS = 3
_LARGE_POOL = 500  # With fewer terms, a short group is all that the corpus has of its class.


def suggest_sets(
    model: Model, limit: int, size: int, where: Json, progress: Progress = no_progress
) -> list[Json]:
    """Fewer than `limit` if the text shows no more classes; in a small corpus, also shorter than `size`."""
    model.require(profiles_part(model.settings), HYPERNYMS, NAME_LINKS)
    ranked, profiles = rank_terms(model, where), model.get(profiles_part(model.settings))
    text, words, terms, hypernyms = model.get(TEXT), model.get(WORDS), model.get(TERMS), model.get(HYPERNYMS)
    aliases = find_aliases(words, terms, model.get(NAME_LINKS))
    if (pool := gather_pool(text, terms, profiles, ranked, hypernyms, aliases)) is None:
        return []
    nouns = find_class_nouns(text, words, terms, hypernyms, pool)
    namer = Namer(profiles, pool, nouns)
    groups = grow_groups(pool, namer)
    candidates = score_groups(pool, namer, groups)
    noun_of = np.append(nouns.ids, -1)[candidates.names.noun]

    sets: dict[int, Json] = {}
    for group in distinct_groups(pool, namer, candidates):
        progress(len(sets), limit)
        noun, rows = noun_of[group], groups[group]
        ids = _members(model, aliases, pool, rows[rows >= 0], noun, size)
        if len(members := terms.term.take(ids).to_pylist()) >= _SEEDS:
            label = plural_spelling(text, terms, nouns, noun) if noun >= 0 else None
            name = _free_name(label or members[0], {one["name"] for one in sets.values()})
            sets[group] = {"name": name, "label": label, "seeds": members[:_SEEDS], "members": members}
        if len(sets) == limit:
            break
    kind_of = kinds_of(profiles, hypernyms, noun_of[list(sets)])
    for narrower, broader in broader_groups(namer, candidates, list(sets), kind_of).items():
        sets[narrower]["broader"] = sets[broader]["name"]
    return list(sets.values())


def _members(
    model: Model, aliases: np.ndarray, pool: Pool, rows: np.ndarray, noun: int, size: int
) -> np.ndarray:
    """The group's first terms but its class noun, and past those what a round of expansion proposes."""
    profiles, terms = model.get(profiles_part(model.settings)), model.get(TERMS)
    group = pool.ids[rows]
    ids = distinct_concepts(profiles, aliases, group[group != noun].tolist(), min(size, CORE))
    if 0 < len(ids) < size and (len(ids) == CORE or len(pool) >= _LARGE_POOL):
        proposed = rank(model, Query(terms.term.take(ids).to_pylist(), limit=3 * size, min_count=2))
        more = terms.ids(model.get(WORDS), proposed)
        ids = distinct_concepts(profiles, aliases, ids + more[(more >= 0) & (more != noun)].tolist(), size)
    return np.array(ids, int)


def _free_name(phrase: str, taken: set[str]) -> str:
    """Fit to name a stored set."""
    stem = "-".join(re.findall(r"[^\W_]+", phrase.lower()))[:60] or "set"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
