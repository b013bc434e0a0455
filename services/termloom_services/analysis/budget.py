"""Where the analyzer's time goes in a corpus too large to annotate whole."""

from collections.abc import Sequence

import numpy as np

from termloom_services.analysis.arrays import offsets, unify
from termloom_services.analysis.repeats import fingerprints, first_copies
from termloom_services.annotation import Tokens

ANNOTATED_WHOLE = 1_500_000

_ROUNDS = 8
_USEFUL_COUNT = 5  # A word rarer than this rarely becomes a result, so its evidence is worth less.
_TOP_UP_SHARE = 0.1  # Shards that were served before wait until this much of the budget is unspent.


def default_budget(total_tokens: int) -> int:
    """Grows with the square root of the corpus, as its vocabulary roughly does."""
    return min(total_tokens, int((ANNOTATED_WHOLE * total_tokens) ** 0.5))


def choose_sentences(
    shards: Sequence[Tokens], covered: Sequence[np.ndarray], budget: int
) -> list[np.ndarray]:
    """For each shard, a mask of the further sentences worth annotating. Repeated ones never are."""
    if not shards:
        return []
    forms, moves = unify([shard.forms for shard in shards])
    form = np.concatenate([move[shard.form] for move, shard in zip(moves, shards, strict=True)])
    lengths = np.concatenate([np.diff(shard.sentence_starts) for shard in shards])
    original = first_copies(fingerprints(form, offsets(lengths)))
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
        counts = np.bincount(form[np.repeat(distinct, lengths)], minlength=len(forms))
        wanted = _most_telling(form, lengths, counts, done, wanted, allowance)
    return np.split(wanted, offsets([len(mask) for mask in covered])[1:-1])


def _most_telling(
    form: np.ndarray,
    lengths: np.ndarray,
    counts: np.ndarray,
    done: np.ndarray,
    open_: np.ndarray,
    tokens: float,
) -> np.ndarray:
    """Greedily raises the sum over words of the logarithm of their annotated occurrences."""
    worth = np.minimum(counts, _USEFUL_COUNT) / _USEFUL_COUNT
    # A round's sentences are chosen together, so each word expects the occurrences that chance brings it.
    evidence = 2 + counts * (tokens / _ROUNDS / len(form))
    candidates, chosen, latest = np.flatnonzero(open_), np.zeros(len(done), bool), done
    form_of_open, starts = form[np.repeat(open_, lengths)], offsets(lengths[candidates])[:-1]
    for round_number in range(1, _ROUNDS + 1):
        evidence += np.bincount(form[np.repeat(latest, lengths)], minlength=len(counts))
        gain = (
            np.add.reduceat((worth / evidence).astype(np.float32)[form_of_open], starts) / lengths[candidates]
        )
        ranked = candidates[np.argsort(-gain, kind="stable")]
        ranked = ranked[~chosen[ranked]]
        room = tokens * round_number / _ROUNDS - lengths[chosen].sum()
        latest = np.zeros(len(done), bool)
        latest[ranked[np.cumsum(lengths[ranked]) <= room]] = True
        chosen |= latest
    return chosen
