"""What may stand as a relation's head or tail, and where it does."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from termloom_services.annotation import Entity, Pos, Text, has_pos
from termloom_services.arrays.groups import join, pair_keys, positions_in
from termloom_services.arrays.masks import after, before, count_within, runs
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.terms.names import entities
from termloom_services.corpus.terms.phrases import noun_chunks
from termloom_services.corpus.terms.roles import assign_roles
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.excerpt import NOUNS, Excerpt
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

MAX_GAP = 50  # Tokens between two arguments.


@dataclass(frozen=True)
class Argument:
    """Members of a set, names of some entity types, any term, or a union of these."""

    members: dict[str, list[str]] = field(default_factory=dict)  # Each with its aliases.
    types: list[str] = field(default_factory=list)
    any_term: bool = False

    @cached_property
    def phrases(self) -> dict[str, str]:
        """Each spelling to look for, with its member."""
        return {phrase: member for member, aliases in self.members.items() for phrase in (member, *aliases)}

    def as_json(self) -> Json:
        return {"members": self.members, "types": self.types, "any_term": self.any_term}

    def lists(self, words: Words, phrases: list[str]) -> np.ndarray:
        return np.isin(words.keys(phrases), words.keys(list(self.phrases)))

    def including(self, words: Words, phrases: list[str]) -> "Argument":
        new = ~self.lists(words, phrases)
        added: dict[str, list[str]] = {phrases[i]: [] for i in np.flatnonzero(new)}
        return replace(self, members=added | self.members)


def possible_sentences(text: Text, words: Words, argument: Argument) -> np.ndarray:
    """A mask of the sentences that hold such an argument, or might once they are annotated."""
    possible = np.full(len(text.repeated), argument.any_term)
    if argument.types:
        if text.tags.covered.any() and not text.entities.covered.any():
            detail = "This corpus's analyzer finds no named entities. Use entity sets, or any term."
            raise InvalidInput("no_entities", detail)
        possible |= ~text.entities.covered
        possible[text.tokens.sentence_of(np.flatnonzero(_of_types(text, argument)))] = True
    possible[text.tokens.sentence_of(find(words, list(argument.phrases)).start)] = True
    return possible


@dataclass(frozen=True)
class Listed(Matches):
    """Where an argument's members occur. `phrase` is a position in `Argument.phrases`, or -1 for a term."""

    sentence: np.ndarray
    first_character: np.ndarray  # In the document.
    end_character: np.ndarray

    @staticmethod
    def of(text: Text, words: Words, argument: Argument) -> "Listed":
        """The mentions that a set of these members has, if they lie within a sentence."""
        found = find(words, list(argument.phrases)).longest()
        sentence = text.tokens.sentence_of(found.start)
        listed = Listed(found.phrase, found.start, found.end, sentence, *found.characters(words))
        return listed.take(found.end <= text.tokens.sentence_starts[sentence + 1])

    def with_terms(self, sentence: np.ndarray, first: np.ndarray, end: np.ndarray) -> "Listed":
        """With these ranges of characters as terms. They get their tokens from `within`."""
        added = (*np.full((3, len(sentence)), -1), sentence, first, end)
        return Listed(*map(np.append, vars(self).values(), added))

    def within(self, excerpt: Excerpt, sentences: np.ndarray) -> "Listed":
        """Those in the corpus's `sentences`, which make up the excerpt, in terms of its tokens."""
        sentence = positions_in(sentences, self.sentence)
        some = replace(self, sentence=sentence).take(sentence >= 0)
        tokens = excerpt.text.tokens
        starts, ends = (pair_keys(excerpt.sentence, bound) for bound in (tokens.start, tokens.end))
        start = np.searchsorted(ends, pair_keys(some.sentence, some.first_character), side="right")
        return replace(
            some, start=start, end=np.searchsorted(starts, pair_keys(some.sentence, some.end_character))
        )

    def characters(self, excerpt: Excerpt, spans: Matches) -> tuple[np.ndarray, np.ndarray]:
        """Where the spans that `find_arguments` gave start and end. A member may be a part of a token."""
        start, end = excerpt.text.tokens.start[spans.start], excerpt.text.tokens.end[spans.end - 1]
        span, own = join(*(pair_keys(some.start, some.phrase + 1) for some in (spans, self)))
        start[span], end[span] = self.first_character[own], self.end_character[own]
        return start.astype(np.int32), end.astype(np.int32)


def find_arguments(excerpt: Excerpt, listed: Listed, argument: Argument) -> Matches:
    """Spans that do not overlap, in order. `phrase` is -1 for those that are no listed member."""
    found: list[Matches] = [listed]
    if argument.types:
        found.append(_names(excerpt, _of_types(excerpt.text, argument)))
    if argument.any_term:
        given = listed.take(listed.phrase < 0)
        taken = _tokens_of(excerpt, given)
        found += [some.take(count_within(taken, some.start, some.end) == 0) for some in _terms(excerpt)]
    return Matches.joined(found).longest()


def pair_up(excerpt: Excerpt, heads: Matches, tails: Matches) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each head and tail in one sentence, ordered by head. One may contain the other."""
    sentence = excerpt.sentence[heads.start]
    earliest = np.maximum(excerpt.bounds[sentence] + 1, heads.start - MAX_GAP)
    latest = np.minimum(excerpt.bounds[sentence + 1] - 1, heads.end + MAX_GAP)
    head, tail = spread(
        np.searchsorted(tails.end, earliest), np.searchsorted(tails.start, latest, side="right")
    )
    distinct = (heads.start[head] != tails.start[tail]) | (heads.end[head] != tails.end[tail])
    return head[distinct], tail[distinct]


def _of_types(text: Text, argument: Argument) -> np.ndarray:
    return np.isin(text.entities.kind, [Entity[name.upper()] for name in argument.types])


def _unlisted(start: np.ndarray, end: np.ndarray) -> Matches:
    return Matches(np.full(len(start), -1), start, end).take(end > start)


def _names(excerpt: Excerpt, named: np.ndarray) -> Matches:
    start, end = runs(named, excerpt.text.entities.begins | ~excerpt.shifted(named, -1))
    article = (excerpt.pos[start] == Pos.DET) & (end - start > 1) & ~excerpt.regex_mask(r"^\p{Lu}")[start]
    return _unlisted(start + article, end)


def _terms(excerpt: Excerpt) -> list[Matches]:
    """Names and noun phrases, cut at the words that may state a relation: "lithium-induced tremor" is two."""
    text, language = excerpt.text, excerpt.language
    roles = replace(assign_roles(text), counted=np.ones(len(excerpt), bool))
    named = entities(text, roles)
    names = _unlisted(named.start, named.end).take(text.entities.kind[named.start] != Entity.GROUP)
    participle = before(roles.hyphen) & excerpt.ends_with(language.passive_participles)
    verb = excerpt.is_known_verb | (excerpt.pos == Pos.VERB) | (participle & ~has_pos(excerpt.pos, *NOUNS))
    cue = roles.untagged & excerpt.is_word(language.negations | language.hedges | language.denials)
    excluded = verb | cue | _tokens_of(excerpt, names)
    excluded |= roles.hyphen & (before(excluded) | after(excluded))
    chunks = _unlisted(*noun_chunks(text, roles, excluded))
    # Without tags a run may hide a verb, so it falls into words and names unless it is beside a known one.
    beside_verb = excerpt.shifted(verb, -1)[chunks.start] | excerpt.shifted(verb, 1)[chunks.end - 1]
    sound = count_within(roles.untagged, chunks.start, chunks.end) <= np.where(beside_verb, 3, 1)
    loose = _tokens_of(excerpt, chunks.take(~sound)) & roles.word
    return [
        names,
        chunks.take(sound),
        _unlisted(*runs(loose, roles.opens | ~(roles.capital & before(roles.capital)))),
    ]


def _tokens_of(excerpt: Excerpt, spans: Matches) -> np.ndarray:
    return np.bincount(spread(spans.start, spans.end)[1], minlength=len(excerpt)) > 0
