"""Sets to start from: the best groups of key terms that repeat no better one, each named from the text."""

import re
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.terms.ranking import rank_terms
from termloom_services.corpus.words import WORDS
from termloom_services.parts import Model
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.suggestions.aliases import distinct_concepts, find_aliases
from termloom_services.sets.suggestions.choosing import agreed_rows, broader_groups, distinct_groups
from termloom_services.sets.suggestions.class_nouns import find_class_nouns, plural_spelling
from termloom_services.sets.suggestions.groups import grow_groups
from termloom_services.sets.suggestions.naming import Namer
from termloom_services.sets.suggestions.pool import gather_pool
from termloom_services.sets.suggestions.scoring import score_groups
from termloom_shared.plain import Json, Progress, no_progress

_SEEDS, _SURE = 3, 0.8


def suggest_sets(
    model: Model, limit: int, size: int, where: Json, progress: Progress = no_progress
) -> list[Json]:
    """Fewer than `limit` if the text shows no more classes, and shorter than `size` where a class ends."""
    model.require(PROFILES, HYPERNYMS, NAME_LINKS)
    ranked, profiles = rank_terms(model, where), model.get(PROFILES)
    sample, hypernyms = model.get(CORPUS).sample(where), model.get(HYPERNYMS)
    text, terms, words = sample.text, sample.all_terms, model.get(WORDS)
    aliases = find_aliases(words, terms, model.get(NAME_LINKS))
    stated = csr_array((hypernyms.chance, (hypernyms.narrower, hypernyms.broader)), (len(terms), len(terms)))
    if (pool := gather_pool(text, terms, profiles, ranked, stated, aliases)) is None:
        return []
    nouns = find_class_nouns(text, words, terms, stated, pool)
    namer = Namer(profiles, pool, nouns)
    groups = grow_groups(pool, namer, 2 * size)
    candidates = score_groups(pool, namer, groups)

    sets: dict[int, Json] = {}
    for group in distinct_groups(pool, namer, candidates):
        progress(len(sets), limit)
        column = candidates.names.noun[group]
        column = column if column >= 0 else namer.nearest(candidates.members[[group]])[0]
        noun = nouns.ids[column] if column >= 0 else -1
        ids = pool.ids[agreed_rows(namer, candidates, group, groups[group], column)]
        ids = np.array(distinct_concepts(profiles, aliases, ids[ids != noun].tolist(), size), int)
        if len(members := terms.term.take(ids).to_pylist()) >= _SEEDS:
            label = plural_spelling(text, terms, nouns, noun) if noun >= 0 else None
            name = _free_name(label or members[0], {one["name"] for one in sets.values()})
            sets[group] = {"name": name, "label": label, "seeds": members[:_SEEDS], "members": members}
        if len(sets) == limit:
            break
    kind_of = ((stated >= _SURE) + profiles.parts)[nouns.ids][:, nouns.ids]
    for narrower, broader in broader_groups(namer, candidates, list(sets), kind_of).items():
        sets[narrower]["broader"] = sets[broader]["name"]
    return list(sets.values())


def _free_name(phrase: str, taken: set[str]) -> str:
    """Fit to name a stored set."""
    stem = "-".join(re.findall(r"[^\W_]+", phrase.lower()))[:60] or "set"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
