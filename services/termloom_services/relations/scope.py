"""Chooses the sentences in which to look for a relation, and has them parsed.

That is every sentence that can hold both arguments. In a large corpus, though, "any term" is in every
sentence, so there the search follows words: the seeds, the pairs that they find, and those pairs' patterns.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from termloom_services.arrays.groups import positions_in
from termloom_services.corpus.words import WORDS
from termloom_services.languages.stems import stems
from termloom_services.parts import TEXT, Model, Part
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.candidates.mention_ids import locate_judged
from termloom_services.relations.definition import Definition
from termloom_services.relations.learning.seeds import Seeds, find_seeds
from termloom_services.relations.segment_search import SegmentSearch
from termloom_services.relations.sentence_search import SentenceSearch
from termloom_services.relations.verbs import lemmas_of
from termloom_shared.plain import Json

SEARCHED_WHOLE = 4_000  # Sentences.
_BACKGROUND = 1_000  # Sentences from all over the corpus, to show what the relation is not.
_FOLLOWED_PAIRS, _FOLLOWED_PATTERNS = 1_000, 10
_SENTENCES_A_PAIR, _SENTENCES_A_SEED, _SENTENCES_A_SEED_TERM = 3, 500, 20
# A word is followed if it is no commoner: one that the method proposes, and one that the user gives.
_MOST_IF_PROPOSED, _MOST_IF_GIVEN = 2_000, 10_000


@dataclass(frozen=True)
class Scope:
    """The candidates in the sentences that were searched, and the seeds among them."""

    candidates: Candidates
    part: Part[Candidates]
    steps: list[Part[Any]]  # See `SegmentSearch.used`.
    seeds: Seeds
    followed: list[str] | None  # The stems whose sentences were all searched; None if every sentence was.


def index_relation(model: Model, definition: Definition, judged: Sequence[Json]) -> Scope:
    """Each of `judged` has `accepted`, and may have a phrase and a mention's document, head and tail."""
    head, tail = definition.head, definition.tail
    open_ended = any(argument.any_term or argument.types for argument in (head, tail))
    by_verbs = open_ended and not definition.seed_pairs and not definition.seed_patterns
    located = locate_judged(model.get(TEXT), () if head.is_closed and tail.is_closed else judged)
    search = SegmentSearch(model, head, tail)
    if by_verbs or (head.any_term and tail.any_term):
        possible = search.possible()
        lacking = np.unique(located[positions_in(possible, located[:, 0].astype(possible.dtype)) < 0, 0])
        possible = np.insert(possible, np.searchsorted(possible, lacking), lacking)
        if len(possible) > SEARCHED_WHOLE:
            return _follow_words(search, definition, possible, judged, located)
    return _scope(search, definition, None, None, located)


def _scope(
    search: SegmentSearch,
    definition: Definition,
    sentences: np.ndarray | None,
    followed: set[str] | None,
    located: np.ndarray,
) -> Scope:
    text, words = search.model.get(TEXT), search.model.get(WORDS)
    # Only a text without tags needs telling which words are verbs.
    seed_verbs = [] if text.parses.covered.any() else [verb.split()[0] for verb in definition.seed_verbs]
    verbs = stems((lemma for seed in seed_verbs for lemma in lemmas_of(text, words, seed)), text.language)
    part = search.candidates(sorted(set(verbs)), sentences, located)
    candidates = search.model.get(part)
    seeds = find_seeds(text, words, candidates, definition)
    return Scope(candidates, part, search.used, seeds, None if followed is None else sorted(followed))


def _follow_words(
    segments: SegmentSearch,
    definition: Definition,
    possible: np.ndarray,
    judged: Sequence[Json],
    located: np.ndarray,
) -> Scope:
    finder = SentenceSearch(segments)
    accepted = [one["phrase"] for one in judged if one["accepted"] and one.get("phrase")]
    followed = finder.verb_stems(definition.seed_verbs) | set(
        finder.key_stems(accepted, _MOST_IF_GIVEN).values()
    )
    terms = [[term, term] for pair in definition.seed_pairs for term in pair]
    wanted = [
        # A suggested pattern is sure to be in the sample that it was suggested from.
        segments.spaced_out(possible, SEARCHED_WHOLE if definition.seed_patterns else _BACKGROUND),
        finder.together(definition.seed_pairs, _SENTENCES_A_SEED),
        finder.together(terms, _SENTENCES_A_SEED_TERM),
        # However the sample shifts from one build to the next, what has been judged is found again.
        located[:, 0],
    ]

    def search() -> Scope:
        sentences = np.unique(np.concatenate([*wanted, finder.sentences(followed)], dtype=possible.dtype))
        sentences = sentences[positions_in(possible, sentences) >= 0]
        return _scope(segments, definition, sentences, followed, located)

    scope = search()
    mentions = scope.candidates.mentions
    stated = np.flatnonzero(scope.seeds.stated(scope.candidates))
    if len(stated):
        distinct = stated[np.unique(mentions.pair[stated], return_index=True)[1]]
        wanted.append(finder.together(mentions.names(distinct[:_FOLLOWED_PAIRS]), _SENTENCES_A_PAIR))
        given = mentions.phrases.filter(np.isin(mentions.pattern_ids, scope.seeds.patterns)).to_pylist()
        followed |= set(finder.key_stems(given, _MOST_IF_GIVEN).values())
        scope = search()

    # A paraphrase that only those pairs' sentences show looks better than it is, until all of its own are in.
    mentions = scope.candidates.mentions
    phrase_of = dict(zip(mentions.pattern_ids.tolist(), mentions.phrases.to_pylist(), strict=True))
    of_seeds, counts = np.unique(
        mentions.pattern_ids[mentions.pattern[scope.seeds.pair_rows]], return_counts=True
    )
    proposed = [
        *scope.seeds.paraphrases[:_FOLLOWED_PATTERNS],
        *of_seeds[np.argsort(-counts, kind="stable")[:_FOLLOWED_PATTERNS]],
    ]
    stem_of = finder.key_stems((phrase_of[key] for key in proposed), _MOST_IF_PROPOSED)
    if set(stem_of.values()) - followed:
        followed |= set(stem_of.values())
        scope = search()
    sound = np.array([key for key in scope.seeds.paraphrases if phrase_of.get(key) in stem_of], np.uint64)
    return replace(scope, seeds=replace(scope.seeds, paraphrases=sound))
