"""Where the analyzer's time goes in a corpus too large to annotate whole."""

from collections.abc import Sequence

import numpy as np

from termloom_services.analysis.arrays import unify
from termloom_services.analysis.repeats import fingerprints, first_copies, scrambled
from termloom_services.annotation import Tokens
from termloom_services.lookup.ranges import offsets_of

ANNOTATED_WHOLE = 3_000_000

_ROUNDS = 6
_PAIR_BITS = 24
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
    _, moves = unify([shard.forms for shard in shards])
    form = np.concatenate([move[shard.form] for move, shard in zip(moves, shards, strict=True)])
    lengths = np.concatenate([np.diff(shard.sentence_starts) for shard in shards])
    original = first_copies(fingerprints(form, offsets_of(lengths)))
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
            wanted = _most_telling(
                _evidence(form, lengths, distinct, allowance), lengths, done, wanted, allowance
            )
    return np.split(wanted, offsets_of(np.array([len(mask) for mask in covered], int))[1:-1])


class _Evidence:
    """How often each word, or each pair of words, occurs in sentences that are annotated or chosen."""

    def __init__(self, feature: np.ndarray, counts: np.ndarray, lengths: np.ndarray, share: float) -> None:
        self._feature, self._lengths, self._starts = feature, lengths, offsets_of(lengths)[:-1]
        self._worth = (np.clip(counts, 0, _USEFUL_COUNT) / _USEFUL_COUNT).astype(np.float32)
        # A round's sentences are chosen together, so each feature expects what chance brings it in one.
        self._seen = (2 + counts * share).astype(np.float32)

    def add(self, sentences: np.ndarray) -> None:
        self._seen += np.bincount(
            self._feature[np.repeat(sentences, self._lengths)], minlength=len(self._seen)
        )

    def gains(self) -> np.ndarray:
        """What each sentence would add, a token, to the sum of the logarithms of those counts."""
        return np.add.reduceat((self._worth / self._seen)[self._feature], self._starts) / self._lengths


def _evidence(form: np.ndarray, lengths: np.ndarray, distinct: np.ndarray, tokens: float) -> list[_Evidence]:
    """Pairs stand in for terms such as "ice age", which are rare although their words are common."""
    counted, share = np.repeat(distinct, lengths), tokens / _ROUNDS / len(form)
    bits = min(len(form).bit_length(), _PAIR_BITS)
    pair = (scrambled(form.astype(np.int64) << 32 | np.roll(form, 1)) >> 64 - bits).astype(np.int32)
    return [
        _Evidence(form, np.bincount(form[counted]), lengths, share),
        _Evidence(pair, np.bincount(pair[counted], minlength=2**bits) - 1, lengths, share),
    ]


def _most_telling(
    evidence: list[_Evidence], lengths: np.ndarray, done: np.ndarray, wanted: np.ndarray, tokens: float
) -> np.ndarray:
    chosen, latest = np.zeros(len(done), bool), done
    for round_number in range(1, _ROUNDS + 1):
        for kind in evidence:
            kind.add(latest)
        ranked = np.argsort(-np.sum([kind.gains() for kind in evidence], axis=0), kind="stable")
        ranked = ranked[(wanted & ~chosen)[ranked]]
        room = tokens * round_number / _ROUNDS - lengths[chosen].sum()
        latest = np.zeros(len(done), bool)
        latest[ranked[np.cumsum(lengths[ranked]) <= room]] = True
        chosen |= latest
    return chosen
