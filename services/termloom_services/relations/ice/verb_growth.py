"""The unsupervised methods that grow a set of verbs, each with its literal subject and direct object."""

from collections.abc import Callable

import numpy as np

from termloom_services.arrays.groups import best_of
from termloom_services.arrays.strings import encode
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Definition, Verdicts
from termloom_services.relations.ice.bootstrapping import by_shared_pairs
from termloom_services.relations.learning.rules import KeyedValues, MethodResult, Rules, judged_patterns
from termloom_services.relations.learning.seeds import Seeds
from termloom_services.vectors.store import Vectors, unit_rows

METHODS = ("exact", "pairs", "embedding", "arguments")
WITH_VECTORS = ("embedding", "arguments")
_PATIENCE = 3  # Rounds with nothing new.
_ANY = 1e-3
_COMPARED_AT_ONCE = 1_000

# From the clauses whose verbs are in the set to those that resemble them.
Resemblance = Callable[[np.ndarray], np.ndarray]


def grow_verbs(
    candidates: Candidates, seeds: Seeds, definition: Definition, vectors: Vectors | None
) -> KeyedValues:
    """Each verb's stem, with its cosine to the set's centroid when it joined (1 without vectors)."""
    clauses, rows = candidates.clauses, np.flatnonzero(candidates.clauses.literal)
    seed_stems = np.union1d(
        clauses.stem[seeds.stated(candidates)], clauses.stem[np.intersect1d(seeds.pair_rows, rows)]
    )
    stems, verb = np.unique(clauses.stem[rows], return_inverse=True)
    joined = np.isin(stems, seed_stems).astype(float)
    matrix = None
    if vectors is not None:
        _, lemma = encode(clauses.lemma.take(rows))
        matrix = _vectors_of(
            vectors, clauses.lemma.take(rows[best_of(verb, np.bincount(lemma)[lemma])]).to_pylist()
        )
    resembling = _resemblance(candidates, rows, definition, vectors)
    idle = 0
    while idle < _PATIENCE and joined.any():
        proposed = np.unique(verb[resembling(joined[verb] > 0)])
        proposed = proposed[joined[proposed] == 0]
        similarity = np.ones(len(proposed))
        if matrix is not None:
            similarity = matrix[proposed] @ unit_rows(matrix[joined > 0].mean(axis=0, keepdims=True))[0]
        admitted = similarity > (definition.similarity if matrix is not None else 0)
        joined[proposed[admitted]] = np.clip(similarity[admitted], _ANY, 1)
        idle = 0 if admitted.any() else idle + 1
    return KeyedValues.nonzero(stems, joined)


def learn(candidates: Candidates, seeds: Seeds, verdicts: Verdicts) -> MethodResult:
    patterns = judged_patterns(candidates.mentions, verdicts, np.zeros(len(verdicts.pattern)))
    return by_shared_pairs(candidates, Rules(_ANY, patterns=patterns, verbs=seeds.verbs), seeds, verdicts)


def _resemblance(
    candidates: Candidates, rows: np.ndarray, definition: Definition, vectors: Vectors | None
) -> Resemblance:
    if definition.method == "arguments" and vectors is not None:
        return _similar_arguments(candidates, rows, definition, vectors)
    keys = (candidates.clauses.structure if definition.method == "exact" else candidates.pairs.of_candidates)[
        rows
    ]
    return lambda known: np.isin(keys, keys[known])


def _similar_arguments(
    candidates: Candidates, rows: np.ndarray, definition: Definition, vectors: Vectors
) -> Resemblance:
    """Two arguments match if they are of one set or type, and otherwise if their vectors are close."""
    mentions = candidates.mentions
    members = _vectors_of(vectors, [name.split()[-1] for name in mentions.members.to_pylist()])
    arguments = ((mentions.head, definition.head), (mentions.tail, definition.tail))
    sides = [side.member[rows] for side, argument in arguments if argument.any_term]
    matched, compared = np.zeros((2, len(rows)), bool)

    def resembling(known: np.ndarray) -> np.ndarray:
        new = np.flatnonzero(known & ~compared)
        compared[new] = True
        for first in range(0, len(new), _COMPARED_AT_ONCE):
            batch, rest = new[first : first + _COMPARED_AT_ONCE], np.flatnonzero(~matched)
            alike = np.ones((len(rest), len(batch)), bool)
            for side in sides:
                close = members[side[rest]] @ members[side[batch]].T > definition.similarity
                alike &= close | (side[rest, None] == side[batch])
            matched[rest] = alike.any(axis=1)
        return matched

    return resembling


def _vectors_of(vectors: Vectors, words: list[str]) -> np.ndarray:
    """Of length 1, or zero for a word that has none."""
    acronym, lowered = vectors.rows(words), vectors.rows([word.lower() for word in words])
    rows = np.where(acronym >= 0, acronym, lowered)
    return unit_rows(np.vstack([vectors.matrix, np.zeros(vectors.matrix.shape[1])])[rows])
