"""The arguments that no set gives: names of some types, and any term."""

from dataclasses import replace

import numpy as np

from termloom_services.annotation import Entity, Pos, Text, has_pos
from termloom_services.arrays.masks import after, before, count_within, runs
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.names import entities
from termloom_services.corpus.terms.phrases import noun_chunks
from termloom_services.corpus.terms.roles import assign_roles
from termloom_services.relations.candidates.excerpt import NOUNS, Excerpt


def of_types(text: Text, types: list[str]) -> np.ndarray:
    return np.isin(text.entities.kind, [Entity[name.upper()] for name in types])


def _unlisted(start: np.ndarray, end: np.ndarray) -> Matches:
    return Matches(np.full(len(start), -1), start, end).take(end > start)


def typed_names(excerpt: Excerpt, types: list[str]) -> Matches:
    named = of_types(excerpt.text, types)
    start, end = runs(named, excerpt.text.entities.begins | ~excerpt.shifted(named, -1))
    article = (excerpt.pos[start] == Pos.DET) & (end - start > 1) & ~excerpt.regex_mask(r"^\p{Lu}")[start]
    return _unlisted(start + article, end)


def any_terms(excerpt: Excerpt) -> list[Matches]:
    """Names and noun phrases, cut at the words that may state a relation: "lithium-induced tremor" is two."""
    text, language = excerpt.text, excerpt.language
    roles = replace(assign_roles(text), counted=np.ones(len(excerpt), bool))
    named = entities(text, roles)
    names = _unlisted(named.start, named.end).take(text.entities.kind[named.start] != Entity.GROUP)
    participle = before(roles.hyphen) & excerpt.ends_with(language.passive_participles)
    verb = excerpt.is_known_verb | (excerpt.pos == Pos.VERB) | (participle & ~has_pos(excerpt.pos, *NOUNS))
    cue = roles.untagged & excerpt.is_word(language.negations | language.hedges | language.denials)
    excluded = verb | cue | tokens_of(excerpt, names)
    excluded |= roles.hyphen & (before(excluded) | after(excluded))
    chunks = _unlisted(*noun_chunks(text, roles, excluded))
    # Without tags a run may hide a verb, so it falls into words and names unless it is beside a known one.
    beside_verb = excerpt.shifted(verb, -1)[chunks.start] | excerpt.shifted(verb, 1)[chunks.end - 1]
    sound = count_within(roles.untagged, chunks.start, chunks.end) <= np.where(beside_verb, 3, 1)
    loose = tokens_of(excerpt, chunks.take(~sound)) & roles.word
    return [
        names,
        chunks.take(sound),
        _unlisted(*runs(loose, roles.opens | ~(roles.capital & before(roles.capital)))),
    ]


def with_modifying_names(excerpt: Excerpt, spans: Matches) -> np.ndarray:
    """Each span's first token, or that of a name that modifies it: "Kaposi's sarcoma", "Boeing engineer".

    The name stays an argument of its own.
    """
    start, end = spans.start, spans.end
    named = (excerpt.text.entities.kind != Entity.NONE)[end - 1]
    joint = excerpt.regex_mask("^([-‐‑]|['’]s?)$")[start - 1]
    modified = before(excerpt.parent[end - 1])
    modifies = before(named | (excerpt.pos[end - 1] == Pos.PROPN)) & (before(end) == start - joint)
    modifies &= (start <= modified) & (modified < end)
    return np.where(modifies & ~named & (spans.phrase < 0), before(start), start)


def tokens_of(excerpt: Excerpt, spans: Matches) -> np.ndarray:
    return np.bincount(spread(spans.start, spans.end)[1], minlength=len(excerpt)) > 0
