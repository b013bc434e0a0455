"""Where a relation's heads and tails stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from termloom_services.annotation import Entity, Text
from termloom_services.arrays.groups import pair_keys, positions_in
from termloom_services.arrays.keys import mix
from termloom_services.arrays.masks import count_within
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import positions, regex_mask, strings
from termloom_services.corpus.matching import Matches, Occurrences, find
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.unlisted import (
    any_terms,
    as_named,
    of_types,
    tokens_of,
    typed_names,
)
from termloom_services.results.tagged import CUTOFF, Tagged, compete, member_keys
from termloom_shared.errors import InvalidInput

MAX_GAP = 50  # Tokens between two arguments.

_LEAST = 0.15  # A less likely argument is no candidate.
# A tagger's confidence c in a name counts as at least _NAMED * c ** _FLATTENING.
_NAMED, _FLATTENING = 0.8, 0.35


@dataclass(frozen=True)
class ArgumentSpans(Matches):
    """One side's arguments. `phrase` is a position in `Argument.phrases`, or -1 if it is not listed."""

    sentence: np.ndarray
    first_character: np.ndarray  # In the document. An argument may be a part of a token.
    end_character: np.ndarray
    confidence: np.ndarray
    seeded: np.ndarray  # bool: it is a seed's name, and its sentence holds the whole pair.
    extent: np.ndarray  # int8: see Extent; 0 if it has no rival.

    @staticmethod
    def of(text: Text, words: Words, found: Occurrences, confidence: np.ndarray | float) -> "ArgumentSpans":
        """Those that lie within a sentence."""
        sentence, zeros = text.tokens.sentence_of(found.start), np.zeros(len(found), bool)
        spans = ArgumentSpans(
            found.phrase,
            found.start,
            found.end,
            sentence,
            *found.characters(words),
            confidence + zeros,
            zeros,
            zeros.astype(np.int8),
        )
        return spans.take(found.end <= text.tokens.sentence_starts[sentence + 1])

    @staticmethod
    def at(sentence: np.ndarray, first: np.ndarray, end: np.ndarray) -> "ArgumentSpans":
        """Ranges of characters that nothing speaks for. They get their tokens from `within`."""
        unknown, zeros = np.full(len(sentence), -1), np.zeros(len(sentence), bool)
        return ArgumentSpans(
            unknown, unknown, unknown, sentence, first, end, _LEAST + zeros, zeros, zeros.astype(np.int8)
        )

    @property
    def places(self) -> np.ndarray:
        return mix(self.sentence, self.first_character, self.end_character)

    def __add__(self, other: "ArgumentSpans") -> "ArgumentSpans":
        return ArgumentSpans(*map(np.append, vars(self).values(), vars(other).values()))

    def within(self, excerpt: Excerpt, sentences: np.ndarray) -> "ArgumentSpans":
        """Those in the corpus's `sentences`, which make up the excerpt, in terms of its tokens."""
        sentence = positions_in(sentences, self.sentence)
        some = replace(self, sentence=sentence).take(sentence >= 0)
        tokens = excerpt.text.tokens
        starts, ends = (pair_keys(excerpt.sentence, bound) for bound in (tokens.start, tokens.end))
        start = np.searchsorted(ends, pair_keys(some.sentence, some.first_character), side="right")
        return replace(
            some, start=start, end=np.searchsorted(starts, pair_keys(some.sentence, some.end_character))
        )


def known_spans(
    text: Text, words: Words, sides: Sequence[Argument], tagged: Sequence[Tagged] = ()
) -> list[ArgumentSpans]:
    """For the head and the tail, those that need no parse. `tagged` has the mentions of each open set."""
    kin = [member_keys(one.open_set["members"]) for one in sides if one.open_set]
    mentions, found = iter(compete(tagged, kin)), []
    seeds = [ArgumentSpans.of(text, words, find(words, one.seeds), 1.0) for one in sides]
    paired = reduce(np.intersect1d, (pair_keys(one.phrase, one.sentence) for one in seeds))
    for argument, own in zip(sides, seeds, strict=True):
        if argument.open_set:
            terms = [member["term"] for member in argument.open_set["members"]]
            guessed, phrases = _as_arguments(text, next(mentions), terms), list(argument.phrases)
            place = np.append(positions(terms, strings(phrases)), -1)
            guessed = replace(guessed, phrase=place[guessed.phrase])
            spans = replace(own, phrase=np.full(len(own), -1))
            spans += ArgumentSpans.of(text, words, guessed, guessed.confidence)
        else:
            spans = ArgumentSpans.of(text, words, find(words, list(argument.phrases)).longest(), 1.0)
        own = own.take(np.isin(pair_keys(own.phrase, own.sentence), paired))
        found.append(replace(spans, seeded=np.isin(spans.places, own.places)))
    return found


def _as_arguments(text: Text, found: Tagged, members: list[str]) -> Tagged:
    """Names get the benefit of the doubt, since a tagger does not know that the relation's wording fits."""
    named = text.entities.kind[found.start] != Entity.NONE
    if 2 * sum(term[0].isupper() for term in members) > len(members):
        named |= regex_mask(text.tokens.forms, r"\p{Lu}")[text.tokens.form[found.start]]
    as_name = np.float32(_NAMED) * found.confidence ** np.float32(_FLATTENING)
    lifted = np.maximum(found.confidence, named * as_name)
    return replace(found, confidence=lifted).take(lifted >= _LEAST)


def require_entities(text: Text, sides: Sequence[Argument]) -> None:
    if any(one.types for one in sides) and text.tags.covered.any() and not text.entities.covered.any():
        detail = "This corpus's analyzer finds no named entities. Use entity sets, or any term."
        raise InvalidInput("no_entities", detail)


def possible_sentences(text: Text, argument: Argument, known: ArgumentSpans) -> np.ndarray:
    """A mask of the sentences that hold such an argument, or might once they are annotated."""
    possible = np.full(len(text.repeated), argument.any_term)
    if argument.types:
        possible |= ~text.entities.covered
        possible[text.tokens.sentence_of(np.flatnonzero(of_types(text, argument.types)))] = True
    possible[known.sentence] = True
    return possible


def find_arguments(excerpt: Excerpt, known: ArgumentSpans, argument: Argument) -> ArgumentSpans:
    """In order. Of spans that overlap the longest wins, unless that would hide a seed pair."""
    unlisted = [typed_names(excerpt, argument.types)] if argument.types else []
    unlisted += any_terms(excerpt) if argument.any_term else []
    spans = known + _whole_tokens(excerpt, Matches.joined(unlisted))
    seeds = known.take(known.seeded)
    # A seed also stands for a longer name that ends with it.
    holds_seed = np.isin(spans.end, seeds.end) & (spans.confidence >= CUTOFF)
    spans = spans.take(~_overlap(excerpt, spans, seeds) | (spans.phrase >= 0) | holds_seed).longest()
    if not argument.any_term:
        return spans
    bounds = zip(as_named(excerpt, spans), (spans.first_character, spans.end_character), strict=True)
    first, end = (np.where(spans.phrase < 0, named, listed) for named, listed in bounds)
    return replace(spans, first_character=first, end_character=end)


def with_judged(excerpt: Excerpt, found: ArgumentSpans, judged: ArgumentSpans) -> ArgumentSpans:
    """However arguments are cut now, those of a judged mention stay as they were, so that its id does."""
    missing = judged.take(np.unique(judged.places, return_index=True)[1])
    missing = missing.take(~np.isin(missing.places, found.places))
    spans = found.take(~_overlap(excerpt, found, missing) | np.isin(found.places, judged.places)) + missing
    return spans.take(np.argsort(pair_keys(spans.start, spans.end), kind="stable"))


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


def _overlap(excerpt: Excerpt, spans: Matches, others: Matches) -> np.ndarray:
    return count_within(tokens_of(excerpt, others), spans.start, spans.end) > 0


def _whole_tokens(excerpt: Excerpt, found: Matches) -> ArgumentSpans:
    tokens, zeros = excerpt.text.tokens, np.zeros(len(found), bool)
    places = excerpt.sentence[found.start], tokens.start[found.start], tokens.end[found.end - 1]
    return ArgumentSpans(
        found.phrase, found.start, found.end, *places, 1.0 + zeros, zeros, zeros.astype(np.int8)
    )
