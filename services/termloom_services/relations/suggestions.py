"""Suggests relations: the patterns that join two kinds of argument most often."""

from collections import Counter

import numpy as np
import pyarrow.compute as pc

from termloom_services.arrays.groups import best_of, pair_keys
from termloom_services.arrays.strings import encode
from termloom_services.parts import Model
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Definition
from termloom_services.relations.scope import SEARCHED_WHOLE
from termloom_services.relations.segment_search import SegmentSearch
from termloom_services.results.mentions import Assertion, Scores
from termloom_services.results.relations import describe_patterns
from termloom_shared.plain import Json

_SEED_PAIRS = 5
# "X of Y" may be a relation between persons and firms. Between any two terms it is only grammar.
_UNLEXICALISED, _UNLEXICALISED_AMONG_TERMS = 0.3, 0.0


def suggest_relations(model: Model, definition: Definition, limit: int) -> Json:
    """Ranked by their distinct pairs. A large corpus is sampled: what is frequent shows in any part of it."""
    search = SegmentSearch(model, definition.head, definition.tail)
    possible = search.possible()
    sample = search.spaced_out(possible, SEARCHED_WHOLE)
    candidates = model.get(search.candidates([], sample if len(sample) < len(possible) else None))
    mentions, size = candidates.mentions, len(candidates.mentions.pattern_ids)

    stated = candidates.is_original & (mentions.assertion != Assertion.NEGATED)
    uses = np.unique(pair_keys(mentions.pattern[stated], candidates.pairs.of_candidates[stated]))
    pairs = np.bincount(uses >> 32, minlength=size)
    eligible = (pairs > 0) & (mentions.pattern_ids != 0) & _one_of_each_mirror(candidates, definition)
    any_terms = definition.head.any_term or definition.tail.any_term
    weight = pairs * np.where(
        candidates.lexicalised, 1, _UNLEXICALISED_AMONG_TERMS if any_terms else _UNLEXICALISED
    )
    patterns = np.flatnonzero(eligible)[np.argsort(-weight[eligible], kind="stable")[:limit]]

    nothing = np.zeros(len(candidates), np.int8)
    unscored = Scores(nothing, 0, nothing, np.zeros(size, np.int8), nothing, nothing, False, nothing)
    suggestions = list(describe_patterns(mentions, unscored, patterns))
    for pattern, suggestion in zip(patterns, suggestions, strict=True):
        rows = np.flatnonzero(stated & (mentions.pattern == pattern))
        commonest = Counter(map(tuple, mentions.names(rows))).most_common(_SEED_PAIRS)
        suggestion["seed_pairs"] = [list(pair) for pair, _ in commonest]
        del suggestion["confidence"], suggestion["judgement"]
    return {"suggestions": suggestions, "sentences": len(possible), "sampled": len(sample)}


def _one_of_each_mirror(candidates: Candidates, definition: Definition) -> np.ndarray:
    """Between like arguments each phrase is two patterns. The one kept has X as its subject, or first."""
    mentions, size = candidates.mentions, len(candidates.mentions.pattern_ids)
    if definition.head != definition.tail:
        return np.ones(size, bool)
    _, phrase = encode(pc.replace_substring_regex(mentions.phrases, r"\b[XY]\b", "_"))
    natural = 2 * (candidates.clauses.stem != 0) + (mentions.head.start < mentions.tail.start)
    return np.isin(np.arange(size), best_of(phrase, np.bincount(mentions.pattern, natural, size)))
