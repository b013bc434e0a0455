"""Where the analyzer's time goes in a corpus too large to annotate whole."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from termloom_services.analysis.tokens import first_copies
from termloom_services.annotation import Tokens
from termloom_services.arrays.keys import mix
from termloom_services.arrays.masks import before
from termloom_services.arrays.ranges import even_runs, offsets_of
from termloom_services.arrays.strings import unify

ANNOTATED_WHOLE = 3_000_000

_CHOSEN_TOGETHER = 7_000_000  # Tokens, which bounds the memory.
_LEAST_BUDGET = 20_000  # So that a few documents added to a large corpus are annotated whole.
_ROUNDS = 6
_PAIR_BITS = 24
_USEFUL_COUNT = 5  # A word rarer than this rarely becomes a result, so its evidence is worth less.
_TOP_UP_SHARE = 0.1  # Shards that were served before wait until this much of the budget is unspent.


def default_budget(total_tokens: int) -> int:
    """Grows with the square root of the corpus, as its vocabulary roughly does."""
    return min(total_tokens, int((ANNOTATED_WHOLE * total_tokens) ** 0.5))


def share_budget(
    sizes: np.ndarray, annotated: np.ndarray, budget: int, *, is_new: bool
) -> list[tuple[np.ndarray, int]]:
    """Groups of shards whose sentences are chosen together, each with its budget.

    The arrays have each shard's tokens, and those of them that are annotated. Unless the user has just
    changed the budget, shards that have had their share wait until much of it is unspent.
    """
    total, shards = int(sizes.sum()), np.arange(len(sizes))
    if total <= ANNOTATED_WHOLE:
        return [(shards, budget)]
    share, new = budget / total, annotated == 0
    if not is_new and (
        budget >= total or budget - annotated.sum() < share * sizes[new].sum() + _TOP_UP_SHARE * budget
    ):
        shards = shards[new]
    groups = [shards[some] for some in even_runs(sizes[shards], _CHOSEN_TOGETHER)] if budget else []
    least = min(budget, _LEAST_BUDGET) / max(len(groups), 1)
    return [(some, math.ceil(max(share * sizes[some].sum(), least))) for some in groups]


def choose_sentences(
    shards: Sequence[Tokens], covered: Sequence[np.ndarray], budget: int
) -> list[np.ndarray]:
    """For each shard, a mask of the further sentences worth annotating. Repeated ones never are."""
    if not shards:
        return []
    _, moves = unify([shard.forms for shard in shards])
    form = np.concatenate([move[shard.form] for move, shard in zip(moves, shards, strict=True)])
    lengths = np.concatenate([np.diff(shard.sentence_starts) for shard in shards])
    original = first_copies(form, offsets_of(lengths))
    distinct = original == np.arange(len(original))
    done = np.zeros(len(original), bool)
    done[original[np.concatenate(covered)]] = True

    wanted = distinct & ~done
    allowance = budget - lengths[done].sum()
    if lengths[wanted].sum() > allowance:
        new = wanted & np.concatenate([np.full(len(mask), not mask.any()) for mask in covered])
        fair_share = lengths[new].sum() * budget / lengths[distinct].sum()
        if allowance < fair_share + _TOP_UP_SHARE * budget:
            wanted, allowance = new, max(allowance, fair_share)
        if wanted.any():
            counts = _feature_counts(form, lengths, distinct, done, wanted, allowance)
            wanted[wanted] = _most_telling(list(counts), lengths[wanted], allowance)
    return np.split(wanted, offsets_of(np.array([len(mask) for mask in covered], int))[1:-1])


@dataclass(frozen=True)
class _FeatureCounts:
    """How often each word, or each pair of words, occurs in sentences that are annotated or chosen."""

    feature: np.ndarray  # A token of the sentences on offer.
    worth: np.ndarray  # A feature.
    seen: np.ndarray


def _feature_counts(
    form: np.ndarray,
    lengths: np.ndarray,
    distinct: np.ndarray,
    done: np.ndarray,
    wanted: np.ndarray,
    tokens: float,
) -> Iterator[_FeatureCounts]:
    """Pairs stand in for terms such as "ice age", which are rare although their words are common."""
    counted, annotated, offered = (np.repeat(mask, lengths) for mask in (distinct, done, wanted))
    bits = min(len(form).bit_length(), _PAIR_BITS)
    pair = (mix(before(form), form) >> 64 - bits).astype(np.int32)
    for feature, size, by_chance in ((form, form.max() + 1, 0), (pair, 2**bits, 1)):
        counts = np.bincount(feature[counted], minlength=size).astype(np.float32) - by_chance
        # A round's sentences are chosen together, so each feature expects what chance brings it in one.
        seen = 2 + counts * np.float32(tokens / _ROUNDS / len(form))
        np.add.at(seen, feature[annotated], np.float32(1))
        yield _FeatureCounts(feature[offered], counts.clip(0, _USEFUL_COUNT) / _USEFUL_COUNT, seen)


def _most_telling(counts: list[_FeatureCounts], lengths: np.ndarray, tokens: float) -> np.ndarray:
    """The sentences that add most, a token, to the sum of the logarithms of those counts."""
    chosen, starts = np.zeros(len(lengths), bool), offsets_of(lengths)[:-1]
    for round_number in range(1, _ROUNDS + 1):
        gains = sum(np.add.reduceat((kind.worth / kind.seen).take(kind.feature), starts) for kind in counts)
        ranked = np.argsort(-gains / lengths, kind="stable")
        ranked = ranked[~chosen[ranked]]
        room = tokens * round_number / _ROUNDS - lengths[chosen].sum()
        latest = np.zeros(len(lengths), bool)
        latest[ranked[np.cumsum(lengths[ranked]) <= room]] = True
        added = np.flatnonzero(np.repeat(latest, lengths))
        for kind in counts:
            np.add.at(kind.seen, kind.feature[added], np.float32(1))
        chosen |= latest
    return chosen
