"""The arguments that no set gives: names of some types, and any term."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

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
    # As in "p < 0.05", "5 mg/kg" and "i.v."
    symbol = excerpt.regex_mask(r"^[a-z]$") & ~after(roles.hyphen) & ~before(roles.word)
    symbol |= excerpt.regex_mask(r"^[a-z](\.[a-z])+\.?$")
    symbol |= excerpt.regex_mask(r"^[a-z]{1,2}\d?$") & before(excerpt.regex_mask("^/$"))
    names = names.take(~symbol[names.start] | (names.end - names.start > 1))
    excluded = verb | cue | symbol | tokens_of(excerpt, names)
    excluded |= roles.hyphen & (before(excluded) | after(excluded))
    chunks = _unlisted(*noun_chunks(text, roles, excluded))
    # Without tags a run may hide a verb, so it falls into words and names unless it is beside a known one.
    beside_verb = excerpt.shifted(verb, -1)[chunks.start] | excerpt.shifted(verb, 1)[chunks.end - 1]
    sound = count_within(roles.untagged, chunks.start, chunks.end) <= np.where(beside_verb, 3, 1)
    loose = tokens_of(excerpt, chunks.take(~sound)) & roles.word
    # "A case of hepatitis" is about hepatitis.
    measure = excerpt.is_word(language.measures) & after(excerpt.is_word(language.object_prepositions))
    return [
        names,
        chunks.take(sound & ~measure[chunks.end - 1]),
        _unlisted(*runs(loose, roles.opens | ~(roles.capital & before(roles.capital)))),
    ]


def as_named(excerpt: Excerpt, spans: Matches) -> tuple[np.ndarray, np.ndarray]:
    """The characters of terms that were cut in order, without stray marks and with what they were cut from.

    That is the rest of a hyphenated word, or a name that modifies them, as in "Kaposi's sarcoma". The
    name stays an argument of its own.
    """
    tokens, start, end = excerpt.text.tokens, spans.start, spans.end
    named = (excerpt.text.entities.kind != Entity.NONE)[end - 1]
    joint = excerpt.regex_mask("^([-‐‑]|['’]s?)$")[start - 1]
    modified = before(excerpt.parent[end - 1])
    modifies = before(named | (excerpt.pos[end - 1] == Pos.PROPN)) & (before(end) == start - joint)
    first = np.where(modifies & ~named & (start <= modified) & (modified < end), before(start), start)

    glued = excerpt.shifted(tokens.end, -1) == tokens.start
    hyphen = excerpt.regex_mask("^[-‐‑]$") & glued & after(glued) & before(excerpt.regex_mask(r"[\pL\pN]$"))
    word_start = np.maximum.accumulate(np.where(hyphen | before(hyphen), 0, excerpt.position))
    first = np.where(named, first, word_start[first])

    def marks(pattern: str, at: np.ndarray) -> np.ndarray:
        forms = excerpt.forms.take(excerpt.form[at])
        return pc.subtract(
            *map(pc.utf8_length, (forms, pc.replace_substring_regex(forms, pattern, r"\1")))
        ).to_numpy()

    leading, trailing = marks(r"^[-‐‑–+/>)]+([\pL\pN])", first), marks(r"([\pL\pN])[-‐‑–=]$", end - 1)
    return tokens.start[first] + leading, tokens.end[end - 1] - trailing


def tokens_of(excerpt: Excerpt, spans: Matches) -> np.ndarray:
    return np.bincount(spread(spans.start, spans.end)[1], minlength=len(excerpt)) > 0
