"""What may stand as a relation's head or tail, and where it does."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from termloom_services.annotation import Dep, Entity, Pos, Text
from termloom_services.arrays.groups import join, positions_in
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.excerpt import NOUNS, Excerpt
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

MAX_GAP = 50  # Tokens between two arguments.
_LONGEST_TERM = 6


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
    """Where an argument's members occur. `phrase` is a position in `Argument.phrases`."""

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

    def within(self, excerpt: Excerpt, sentences: np.ndarray) -> "Listed":
        """Those in the corpus's `sentences`, which make up the excerpt, in terms of its tokens."""
        sentence = positions_in(sentences, self.sentence)
        some = replace(self, sentence=sentence).take(sentence >= 0)
        tokens, origin, wanted = (
            excerpt.text.tokens,
            excerpt.sentence.astype(np.int64) << 32,
            some.sentence << 32,
        )
        start = np.searchsorted(origin | tokens.end, wanted | some.first_character, side="right")
        return replace(
            some, start=start, end=np.searchsorted(origin | tokens.start, wanted | some.end_character)
        )

    def characters(self, excerpt: Excerpt, spans: Matches) -> tuple[np.ndarray, np.ndarray]:
        """Where the spans that `find_arguments` gave start and end. A member may be a part of a token."""
        start, end = excerpt.text.tokens.start[spans.start], excerpt.text.tokens.end[spans.end - 1]
        span, own = join(*(some.start.astype(np.int64) << 32 | some.phrase + 1 for some in (spans, self)))
        start[span], end[span] = self.first_character[own], self.end_character[own]
        return start.astype(np.int32), end.astype(np.int32)


def find_arguments(excerpt: Excerpt, listed: Listed, argument: Argument) -> Matches:
    """Spans that do not overlap, in order. `phrase` is -1 for those that are no listed member."""
    found: list[Matches] = [listed]
    if argument.types:
        found.append(_runs(excerpt, _of_types(excerpt.text, argument), excerpt.text.entities.begins))
    if argument.any_term:
        found += _noun_phrases(excerpt) if excerpt.parsed.any() else _untagged_phrases(excerpt)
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


def _runs(excerpt: Excerpt, inside: np.ndarray, begins: np.ndarray) -> Matches:
    first = inside & (begins | ~excerpt.shifted(inside, -1))
    start, end = np.flatnonzero(first), np.flatnonzero(inside & ~excerpt.shifted(inside & ~first, 1)) + 1
    article = (excerpt.pos[start] == Pos.DET) & (end - start > 1) & ~excerpt.regex_mask(r"^\p{Lu}")[start]
    return Matches(np.full(len(start), -1), start + article, end)


def _noun_phrases(excerpt: Excerpt) -> list[Matches]:
    """Names, and nouns with the adjectives and nouns before them."""
    entities = excerpt.text.entities
    named = (entities.kind != Entity.NONE) & ~np.isin(
        entities.kind, (Entity.QUANTITY, Entity.DATE, Entity.GROUP)
    )
    noun = np.isin(excerpt.pos, NOUNS) & excerpt.is_content & ~named
    modifies = excerpt.has_dep(Dep.COMPOUND, Dep.AMOD, Dep.FLAT) | ~excerpt.parsed
    inside = noun | ((excerpt.pos == Pos.ADJ) & modifies & ~named)
    inside |= excerpt.regex_mask("^-$") & excerpt.shifted(inside, -1) & excerpt.shifted(noun, 1)
    ends_phrase = noun & ~modifies
    runs = _runs(excerpt, inside, excerpt.shifted(ends_phrase, -1) & ~excerpt.has_dep(Dep.FLAT))
    end = np.maximum.accumulate(np.where(noun, excerpt.position + 1, 0))[runs.end - 1]
    phrases = Matches(runs.phrase, np.maximum(runs.start, end - _LONGEST_TERM), end).take(end > runs.start)
    return [_runs(excerpt, named, entities.begins), phrases]


def _untagged_phrases(excerpt: Excerpt) -> list[Matches]:
    """Single words, runs of capitalised ones, and the short runs on either side of a known verb."""
    verb, language = excerpt.is_known_verb, excerpt.language
    word = (
        excerpt.is_content & ~verb & ~excerpt.is_word(language.negations | language.hedges | language.denials)
    )
    never = np.zeros(len(excerpt), bool)
    runs = _runs(excerpt, word, never)
    beside_verb = excerpt.shifted(verb, -1)[runs.start] | excerpt.shifted(verb, 1)[runs.end - 1]
    names = _runs(excerpt, word & excerpt.regex_mask(r"^\p{Lu}"), never)
    return [runs.take(beside_verb & (runs.end - runs.start <= 3)), names, _runs(excerpt, word, word)]
