"""Finds the seeds among the candidates. Judgements play no part here, so rounds never repeat it."""

from dataclasses import dataclass, field

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.groups import join, pair_keys
from termloom_services.arrays.keys import mix, string_keys
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.clauses import Clauses
from termloom_services.relations.candidates.cues import CUE_WEIGHTS
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Definition
from termloom_services.relations.learning.rules import KeyedValues
from termloom_services.relations.verbs import opposite_stems, paraphrases, verb_clauses
from termloom_services.results.mentions import Assertion, as_keys
from termloom_shared.errors import InvalidInput

_OFFERED = 5


@dataclass(frozen=True)
class Claims:
    """The candidates that other relations over the same sets have. Arrays have a value for each claim."""

    row: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    rival: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    weight: np.ndarray = field(default_factory=lambda: np.zeros(0))


@dataclass(frozen=True)
class Seeds:
    """A relation's seed pairs, verbs and patterns, as they were found among its candidates."""

    method: str
    symmetric: bool
    pair_rows: np.ndarray  # The candidates that are seed pairs.
    pair_numbers: np.ndarray  # Which seed pair each of them is.
    clauses: np.ndarray  # uint64: the clause keys of the seed verbs.
    patterns: np.ndarray  # uint64: the ids of the seed patterns.
    paraphrases: np.ndarray  # uint64: the ids of patterns that say what the seed verbs and patterns say.
    opposites: np.ndarray  # uint64: the stems of verbs that say the opposite or the converse.
    notes: list[str]  # On seeds that were not found.
    verbs: KeyedValues = field(default_factory=KeyedValues)  # What ICE's methods grew from the seed verbs.
    claims: Claims = field(default_factory=Claims)

    def stated(self, candidates: Candidates) -> np.ndarray:
        """The candidates that have a seed verb or pattern."""
        mentions = candidates.mentions
        return (
            np.isin(_clauses(candidates, self.symmetric).key, self.clauses)
            | np.isin(mentions.pattern_ids, self.patterns)[mentions.pattern]
        )

    def rows(self, candidates: Candidates) -> np.ndarray:
        return np.union1d(self.pair_rows, np.flatnonzero(self.stated(candidates)))


def find_seeds(text: Text, words: Words, candidates: Candidates, definition: Definition) -> Seeds:
    mentions, clauses = candidates.mentions, _clauses(candidates, definition.symmetric)
    rows, numbers = _seed_rows(words, candidates, definition.seed_pairs)
    apart = [
        definition.seed_pairs[one]
        for one in np.setdiff1d(range(len(definition.seed_pairs)), numbers).astype(int)
    ]
    notes = [
        f"{head!r} and {tail!r} never occur together, unless negated." for head, tail in apart[:_OFFERED]
    ]
    if len(apart) > _OFFERED:
        notes.append(f"Nor do {len(apart) - _OFFERED} more seed pairs.")
    by_verb = {verb: verb_clauses(text, words, clauses, verb) for verb in definition.seed_verbs}
    present = np.unique(clauses.key)
    notes += [
        f"The verb {verb!r} never has a head as its subject and a tail as its object."
        for verb, keys in by_verb.items()
        if not np.isin(keys, present).any()
    ]
    patterns = as_keys(definition.seed_patterns)
    absent = np.flatnonzero(~np.isin(patterns, mentions.pattern_ids))
    notes += [f"The pattern {definition.seed_patterns[one]} does not occur." for one in absent]
    if any(argument["any_term"] for argument in candidates.arguments):
        # Among any terms, a few pairs are too little for the classifier to be sure even of their own wording.
        patterns = np.union1d(patterns, _usual_patterns(candidates, rows, numbers))

    keys = np.concatenate([np.zeros(0, np.uint64), *by_verb.values()])
    stated = np.isin(clauses.key, keys) | np.isin(mentions.pattern_ids, patterns)[mentions.pattern]
    verbs = np.setdiff1d(
        np.union1d(clauses.stem[stated], _usual_verbs(clauses.stem[rows], numbers)), np.uint64(0)
    )
    opposites = opposite_stems(candidates, text.language, verbs)
    similar = mentions.pattern_ids[paraphrases(candidates, stated, opposites)]
    return Seeds(
        definition.method, definition.symmetric, rows, numbers, keys, patterns, similar, opposites, notes
    )


def _clauses(candidates: Candidates, symmetric: bool) -> Clauses:
    return candidates.clauses.with_mutual() if symmetric else candidates.clauses


def _seed_rows(words: Words, candidates: Candidates, pairs: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """A seed stands for its member, with the aliases, and for a longer name that ends with it."""
    mentions, sides = candidates.mentions, []
    for place, (tokens, groups) in enumerate(
        ((candidates.head_token, candidates.heads), (candidates.tail_token, candidates.tails))
    ):
        seeds = [pair[place] for pair in pairs]
        found = find(words, seeds)
        match, row = join(found.end - 1, tokens)
        listed = Argument(**candidates.arguments[place]).phrases
        seed, phrase = join(words.keys(seeds), words.keys(list(listed)))
        named, member_row = join(string_keys(listed.values())[phrase], groups.keys[groups.of_candidates])
        number = seed[named]
        sides.append(np.union1d(pair_keys(row, found.phrase[match]), pair_keys(member_row, number)))
    both = np.intersect1d(sides[0], sides[1])
    rows, first = np.unique(both >> 32, return_index=True)
    affirmed = mentions.assertion[rows] != Assertion.NEGATED
    return rows[affirmed], both[first].astype(np.int32)[affirmed]


def _usual_verbs(stems: np.ndarray, seed: np.ndarray) -> np.ndarray:
    """The verbs that join the most seed pairs, if that is at least two."""
    _, first = np.unique(mix(stems, seed), return_index=True)
    verbs, counts = np.unique(stems[first][stems[first] != 0], return_counts=True)
    return verbs[counts >= max(counts.max(initial=0), 2)]


def _usual_patterns(candidates: Candidates, rows: np.ndarray, seed: np.ndarray) -> np.ndarray:
    """The ids of the wordings that join most seed pairs, and at least two."""
    mentions = candidates.mentions
    uses = np.unique(pair_keys(mentions.pattern[rows], seed)) >> 32
    usual = np.bincount(uses, minlength=len(mentions.pattern_ids)) > max(len(np.unique(seed)) / 2, 1)
    return mentions.pattern_ids[usual & candidates.lexicalised & (mentions.pattern_ids != 0)]


def seeds_not_found(
    words: Words, candidates: Candidates, definition: Definition, seeds: Seeds
) -> InvalidInput:
    mentions = candidates.mentions
    terms = words.keys([term for pair in definition.seed_pairs for term in pair])
    seeded = np.isin(words.keys(mentions.members.to_pylist()), terms[terms != 0])
    pair = candidates.pairs.of_candidates
    _, first = np.unique(pair, return_index=True)
    usable = mentions.assertion != Assertion.NEGATED
    closeness = np.bincount(pair, np.exp(candidates.cues @ CUE_WEIGHTS) * usable)
    shares_term = seeded[mentions.head.member[first]] | seeded[mentions.tail.member[first]]
    order = np.lexsort((-closeness, ~shares_term))
    best = first[order[closeness[order] > 0][:_OFFERED]]
    pairs = mentions.names(best)
    lemmas = candidates.clauses.lemma.filter(candidates.clauses.literal).value_counts().to_pylist()
    verbs = [found["values"] for found in sorted(lemmas, key=lambda found: -found["counts"])[:_OFFERED]]

    detail = list(seeds.notes)
    if not pairs:
        detail.append("No sentence holds both a head and a tail: check the sets or types, or add members.")
    if pairs and (definition.seed_pairs or not verbs):
        detail.append(f"Pairs that do: {'; '.join(' and '.join(both) for both in pairs)}.")
    if verbs and not definition.seed_pairs:
        detail.append(f"Verbs that do: {', '.join(verbs)}.")
    return InvalidInput("seeds_not_found", " ".join(detail), pairs=pairs, verbs=verbs)
