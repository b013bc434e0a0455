"""Scores terms by likeness to the seeds, less that to the rejected terms, under a rule on shared words."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.parts import Model
from termloom_services.sets.ice.algebra import (
    all_products,
    bags_of,
    row_lengths,
    scaled,
    stacked,
)
from termloom_services.sets.ice.reasons import shared_contexts
from termloom_services.sets.ice.spaces import Bags, Matrix, Space, bags_part, space_part
from termloom_services.sets.methods import ice_method
from termloom_services.sets.query import Judged, Ranking, Round
from termloom_services.vectors.store import row_products, unit_rows
from termloom_shared.errors import InvalidInput

_RIVAL_WEIGHT = 0.25
_SHORTLIST = 20_000
_CELLS_AT_ONCE = 2**22
_TINY = 1e-4


@dataclass(frozen=True)
class IceOptions:
    """The scorers' parameters, named as in the ICE thesis."""

    k: int = 5
    delta: float = 0.75
    gamma: float = 0.7
    negative_weight: float = 0.5
    balance: bool = True
    uploaded: str | None = None  # The recipe of a user's vectors.


@dataclass(frozen=True)
class Examples:
    """The weighted vectors of the seeds, or of the negatives."""

    vectors: Matrix  # Of length 1, or 0.
    weights: np.ndarray

    def total(self) -> np.ndarray:
        return self.vectors.T @ self.weights.astype(np.float32)

    def direction(self) -> np.ndarray:
        return unit_rows(self.total()[None])[0]


def score(model: Model, asked: Round) -> Ranking:
    choice, options = ice_method(asked.query), IceOptions(**asked.query.options)
    space = model.get(space_part(choice.vectors, model.settings, options.uploaded))
    bags = model.get(bags_part(choice.vectors))
    seed_words, seeds, seed_lengths = _embedded(asked, asked.accepted, space, bags)
    if not seed_lengths.any():
        raise InvalidInput(
            "unknown_seeds",
            f"No seed has a vector in {choice.vectors}. Choose other seeds, or other vectors.",
        )
    closeness = space.terms @ seeds.direction()
    ids = np.flatnonzero(asked.eligible & (space.lengths > 0) & (asked.terms.completeness >= COMPLETE))
    rejected_words, negatives = _negatives(asked, space, bags, ids[np.argsort(closeness[ids])], options)
    if choice.measure == "knn" and len(ids) > _SHORTLIST:
        ids = ids[np.argpartition(-closeness[ids], _SHORTLIST)[:_SHORTLIST]]
    similarity = partial(_votes if choice.measure == "knn" else _cosines, seeds, negatives, options)

    in_seeds = seed_words.sum(axis=0) > 0
    sizes, shared = np.diff(bags.words.indptr)[ids], (bags.words @ in_seeds)[ids]
    scores = similarity(space.terms[ids]) if choice.measure == "knn" else similarity(space.terms)[ids]
    overlapping = (sizes > 1) & (shared > 0)
    if choice.rule in ("eliminate", "existing", "combined"):
        chosen = ids[overlapping]
        words, delta = bags.words[chosen], 1 if choice.rule == "eliminate" else options.delta
        rest = scaled(space.terms[chosen], space.lengths[chosen]) - _sums(words, delta * in_seeds, space)
        rest = scaled(unit_rows(rest), row_lengths(rest) > _TINY)
        scores[overlapping] = similarity(rest)
        if (choice.measure, choice.rule) == ("cosine", "eliminate"):
            shares = seed_words.T @ (seeds.weights / np.maximum(seed_lengths, _TINY))
            # Where terms are not sums, the centroid may hold less of a word than its share.
            shares = np.minimum(shares, np.maximum(space.words @ seeds.total(), 0))
            without = _cosines_without(rest, seeds.total(), _sums(words, shares, space))
            scores[overlapping] += without - rest @ seeds.direction()
    if choice.rule in ("multiword", "combined"):
        penalised = (sizes > 1) & ~(overlapping & (choice.rule == "combined"))
        scores[penalised] -= (1 - options.gamma) * np.abs(scores[penalised])
    if choice.rule == "adjective":
        scores += (np.ptp(scores) if len(ids) else 0) * _seeds_with_adjectives(
            bags, seed_words, rejected_words
        )[ids]
    if choice.measure == "jaccard":
        scores = np.where(shared > 0, shared / (sizes + in_seeds.sum() - shared), scores)
    everyone = np.full(len(asked.terms), -np.inf, np.float32)
    everyone[ids] = scores
    return Ranking(everyone, partial(shared_contexts, asked))


def _embedded(
    asked: Round, judged: Judged, space: Space, bags: Bags
) -> tuple[csr_array, Examples, np.ndarray]:
    """Words, vectors and lengths. A phrase without a vector of its own is the sum of its words."""
    inside = np.flatnonzero(judged.ids >= 0)
    first = asked.terms.offsets[judged.ids[inside]]
    indexed = Matches(inside, asked.terms.start[first], asked.terms.end[first])
    outside = judged.outside.take(np.unique(judged.outside.phrase, return_index=True)[1])
    words = bags_of(
        asked.text, bags.word, Matches.joined([indexed, outside]), (len(judged), len(bags.counts))
    )
    lengths = space.lengths[judged.ids] * (judged.ids >= 0)
    vectors = scaled(space.terms[judged.ids], lengths) + scaled(words, lengths == 0) @ space.words
    return words, Examples(unit_rows(vectors), judged.weights), row_lengths(vectors)


def _negatives(
    asked: Round, space: Space, bags: Bags, lowest_first: np.ndarray, options: IceOptions
) -> tuple[csr_array, Examples]:
    """The rejected terms' words, and all negatives: rejected, rival and, to balance the seeds, low-ranked."""
    words, rejected, _ = _embedded(asked, asked.rejected, space, bags)
    _, rivals, _ = _embedded(asked, asked.rivals, space, bags)
    wanted = max(0, len(asked.accepted) - len(asked.rejected)) * options.balance
    low = np.random.default_rng(0).permutation(lowest_first[: len(lowest_first) // 2])[:wanted]
    vectors = stacked([rejected.vectors, rivals.vectors, space.terms[low]])
    return words, Examples(
        vectors, np.r_[rejected.weights, _RIVAL_WEIGHT * rivals.weights, np.ones(len(low))]
    )


def _cosines(seeds: Examples, negatives: Examples, options: IceOptions, vectors: Matrix) -> np.ndarray:
    return vectors @ (seeds.direction() - np.float32(options.negative_weight) * negatives.direction())


def _votes(seeds: Examples, negatives: Examples, options: IceOptions, vectors: Matrix) -> np.ndarray:
    """The k nearest judged terms vote for their class, each by its cosine and its weight."""
    judged, signs = stacked([seeds.vectors, negatives.vectors]), np.r_[seeds.weights, -negatives.weights]
    k, step = min(options.k, len(signs)), max(1, _CELLS_AT_ONCE // len(signs))
    votes = np.zeros(vectors.shape[0], np.float32)
    for start in range(0, len(votes), step):
        cosines = all_products(vectors[start : start + step], judged)
        nearest = np.argpartition(-cosines, k - 1, axis=1)[:, :k]
        votes[start : start + step] = (np.take_along_axis(cosines, nearest, 1) * signs[nearest]).mean(axis=1)
    return votes


def _sums(words: csr_array, factors: np.ndarray, space: Space) -> Matrix:
    """For each bag, the sum of its words' vectors, each times its factor."""
    weighted = (words * factors.astype(np.float32)).tocsr()
    weighted.eliminate_zeros()
    return weighted @ space.words


def _cosines_without(vectors: Matrix, centroid: np.ndarray, removed: Matrix) -> np.ndarray:
    """Each vector's cosine with the centroid less its row of `removed`."""
    squares = centroid @ centroid - 2 * (removed @ centroid) + row_products(removed, removed)
    cosines = (vectors @ centroid - row_products(vectors, removed)) / np.sqrt(np.maximum(squares, _TINY))
    return cosines * (squares > _TINY)


def _seeds_with_adjectives(bags: Bags, seed_words: csr_array, rejected_words: csr_array) -> np.ndarray:
    """Whether each term is a seed plus adjectives. Those of rejected terms, such as "fake", do not count."""
    marks = np.random.default_rng(0).integers(2**40, size=len(bags.counts)).astype(np.float64)
    plain = np.isin(bags.words @ marks - bags.adjectives @ marks, seed_words @ marks)
    return plain & (bags.adjectives @ (rejected_words.sum(axis=0) > 0) == 0)
