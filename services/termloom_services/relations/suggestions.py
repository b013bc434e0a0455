"""Suggests relations: the wordings that join two kinds of argument most often."""

from collections import Counter

import numpy as np

from termloom_services.lookup.mentions import Assertion, Scores
from termloom_services.lookup.relations import describe_patterns
from termloom_services.lookup.words import WORDS
from termloom_services.parts import TEXT, Model
from termloom_services.relations.candidates import candidates_part, sentences_with
from termloom_services.relations.definition import Definition
from termloom_services.relations.languages import language_data
from termloom_services.relations.scope import phrase_words
from termloom_shared.plain import Json

_SAMPLED_SENTENCES = 5_000
_SEED_PAIRS = 5


def suggest_relations(model: Model, definition: Definition, limit: int) -> Json:
    """Ranked by their distinct pairs. A large corpus is sampled: what is frequent shows in any part of it."""
    text = model.get(TEXT)
    possible = sentences_with(text, model.get(WORDS), definition.head, definition.tail)
    sample = possible[:: -(-len(possible) // _SAMPLED_SENTENCES) or 1]
    part = candidates_part(
        definition.head, definition.tail, [], sample if len(sample) < len(possible) else None
    )
    candidates = model.annotated(sample).get(part)
    mentions, size = candidates.mentions, len(candidates.mentions.pattern_ids)

    stated = candidates.is_original & (mentions.assertion != Assertion.NEGATED)
    uses = np.unique(mentions.pattern[stated].astype(np.int64) << 32 | candidates.pairs.of_candidates[stated])
    pairs = np.bincount(uses >> 32, minlength=size)
    conjunctions = language_data(text.language).conjunctions
    worded = [bool(set(phrase_words(phrase)) - conjunctions) for phrase in mentions.phrases.to_pylist()]
    patterns = np.flatnonzero(np.array(worded, bool) & (pairs > 0))
    patterns = patterns[np.argsort(-pairs[patterns], kind="stable")[:limit]]

    nothing = np.zeros(len(candidates), np.int8)
    unscored = Scores(nothing, 0, nothing, np.zeros(size, np.int8), nothing, nothing)
    suggestions = list(describe_patterns(mentions, unscored, patterns))
    for pattern, suggestion in zip(patterns, suggestions, strict=True):
        rows = np.flatnonzero(stated & (mentions.pattern == pattern))
        names = (
            mentions.members.take(side.member[rows]).to_pylist() for side in (mentions.head, mentions.tail)
        )
        suggestion["seed_pairs"] = [
            list(pair) for pair, _ in Counter(zip(*names, strict=True)).most_common(_SEED_PAIRS)
        ]
        del suggestion["confidence"], suggestion["judgement"]
    return {"suggestions": suggestions, "sentences": len(possible), "sampled": len(sample)}
