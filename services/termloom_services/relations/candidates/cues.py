"""Dense features with prior weights: signs that two arguments are unrelated, whatever the relation."""

import numpy as np

from termloom_services.annotation import Dep, Entity, Pos, has_pos
from termloom_services.arrays.masks import count_within
from termloom_services.corpus.matching import Matches
from termloom_services.relations.candidates.excerpt import NOUNS, Excerpt
from termloom_services.relations.candidates.graph import AND
from termloom_services.relations.candidates.pairs import ArgumentPairs
from termloom_services.relations.candidates.paths import MAX_STEPS

# What a unit of each is worth, in log odds, before anything has been learned.
CUE_PRIORS = {
    "gap": -0.25,
    "path": -0.25,
    "nearer_tail": -0.3,
    "nearer_head": -0.3,
    "between": -0.25,
    "coordinated": -1.2,
    "crosses_and": -0.4,
    "fragment": -0.8,
    "respelled": -2.0,
    "not_noun": -0.4,
    "verbs": 0.0,
    "overlap": 0.0,
}
CUE_WEIGHTS = np.array(list(CUE_PRIORS.values()), np.float32)
_LIST_REACH = 6  # A list's "and" comes within this many tokens of any two neighbours in it.


def cues(pairs: ArgumentPairs, respelled: np.ndarray) -> np.ndarray:
    """A column for each of CUE_PRIORS. `respelled` counts the names that stand in lower case."""
    words, paths, sides = pairs.words, pairs.paths, (pairs.heads, pairs.tails)
    start, end = pairs.between
    length = np.where(
        words.parsed[pairs.heads.start], paths.length, np.minimum(1 + np.sqrt(pairs.gap), MAX_STEPS + 1)
    )
    distance = length + np.log1p(pairs.gap)
    conjunction = words.is_word(words.language.conjunctions)
    reach = np.minimum(end + _LIST_REACH, words.bounds[words.sentence[pairs.heads.start] + 1])
    in_list = (paths.length == 1) & (paths.steps[:, 0] == AND) & (count_within(conjunction, start, reach) > 0)
    starts_argument = (np.bincount(spans.start, minlength=len(words)) > 0 for spans in sides)
    nominal = has_pos(words.pos, *NOUNS, Pos.UNKNOWN, Pos.X)
    columns = {
        "gap": np.log1p(pairs.gap),
        "path": length,
        "nearer_tail": _excess(distance, pairs.heads.start),
        "nearer_head": _excess(distance, pairs.tails.start),
        "between": np.log1p(sum(count_within(flags, start, end) for flags in starts_argument)),
        "coordinated": in_list | ((pairs.gap <= 2) & (count_within(conjunction, start, end) > 0)),
        "crosses_and": (paths.steps == AND).any(axis=1),
        "fragment": np.sum([_is_fragment(words, spans) for spans in sides], axis=0),
        "respelled": respelled,
        "not_noun": np.sum([~nominal[spans.end - 1] for spans in sides], axis=0),
        "verbs": ((paths.nodes >= 0) & (words.pos[paths.nodes] == Pos.VERB)).sum(axis=1).clip(max=3),
        "overlap": pairs.order == 2,
    }
    return np.column_stack([columns[name] for name in CUE_PRIORS]).astype(np.float32)


def _excess(distance: np.ndarray, argument: np.ndarray) -> np.ndarray:
    """Pairs compete for an argument: how much farther this partner is than its nearest."""
    least = np.full(argument.max(initial=0) + 1, np.inf)
    np.minimum.at(least, argument, distance)
    return np.minimum(distance - least[argument], 3)


def _is_fragment(words: Excerpt, spans: Matches) -> np.ndarray:
    """The span is only a part of a name."""
    entities = words.text.entities
    continues = (entities.kind != Entity.NONE) & ~entities.begins & words.is_content
    continues &= words.shifted(words.is_content, -1) & ~words.has_dep(Dep.DET)
    return continues[spans.start] | words.shifted(continues, 1)[spans.end - 1]
