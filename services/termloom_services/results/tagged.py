"""The mentions that an open set's tagger found."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import numbered, pair_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.matching import Occurrences
from termloom_shared.plain import Json
from termloom_shared.spelling import term_key

CUTOFF = 0.4  # What counts as a mention by default. F1 is best at about half of itself.
FLOOR = 0.02  # Less likely mentions are not kept.

_KIN_OVERLAP = 0.05
_GUESS, _MEMBER, _CERTAIN = range(3)


@dataclass(frozen=True)
class Tagged(Occurrences):
    """Mentions that do not overlap, in the text's order. `phrase` is the member's number, or -1 for none."""

    confidence: np.ndarray  # float32, from FLOOR to 1.

    @staticmethod
    def certain(found: Occurrences) -> "Tagged":
        return Tagged(**vars(found), confidence=np.ones(len(found), np.float32))

    @staticmethod
    def concatenated(parts: Sequence["Tagged"]) -> "Tagged":
        return Tagged(*map(np.concatenate, zip(*(vars(one).values() for one in parts), strict=True)))

    def at_least(self, confidence: float | None) -> "Tagged":
        """By default, CUTOFF. It compares what users see, so a mention passes its own confidence."""
        return self.take(self.shown_confidence() >= (CUTOFF if confidence is None else confidence))

    def shown_confidence(self) -> np.ndarray:
        return self.confidence.astype(np.float64).round(4)


def member_keys(members: Sequence[Json]) -> frozenset[str]:
    return frozenset(term_key(name) for member in members for name in (member["term"], *member["aliases"]))


def are_kin(one: Set[str], other: Set[str]) -> bool:
    """Whether two sets share so many members that they are no rivals, like "drugs" and "opioids"."""
    return len(one & other) > _KIN_OVERLAP * min(len(one), len(other))


def compete(found: Sequence[Tagged], keys: Sequence[Set[str]]) -> list[Tagged]:
    """Each set's mentions in one text, without those that overlap a rival's stronger one.

    `keys` has each set's `member_keys`. A judged mention always stays. A member that passes CUTOFF beats a
    guess, and otherwise the surer mention wins, then the longer.
    """
    if len(found) < 2:
        return list(found)
    every = Tagged.concatenated(found)
    offsets = offsets_of(np.array(list(map(len, found))))
    owner = np.repeat(np.arange(len(found)), np.diff(offsets))
    one, other = _overlapping(every)
    pairs, pair = numbered(pair_keys(owner[one], owner[other]))
    rivals = np.array([not are_kin(keys[key >> 32], keys[key & 0xFFFFFFFF]) for key in pairs.tolist()], bool)

    standing = np.where((every.phrase >= 0) & (every.confidence >= CUTOFF), _MEMBER, _GUESS)
    standing[every.confidence >= 1] = _CERTAIN
    order = np.lexsort((-owner, every.end_place - every.first_place, every.confidence, standing))
    strength = np.argsort(order)
    winner, loser = np.where(strength[one] > strength[other], (one, other), (other, one))
    contested = rivals[pair] & (standing[loser] != _CERTAIN)
    winner, loser, kept = winner[contested], loser[contested], np.ones(len(every), bool)
    while True:  # A mention that has lost takes nothing from a third.
        before, kept = kept, np.bincount(loser[kept[winner]], minlength=len(every)) == 0
        if np.array_equal(before, kept):
            return [one.take(own) for one, own in zip(found, np.split(kept, offsets[1:-1]), strict=True)]


def _overlapping(spans: Occurrences) -> tuple[np.ndarray, np.ndarray]:
    """Each pair once."""
    order = np.argsort(spans.first_place, kind="stable")
    following = np.searchsorted(spans.first_place[order], spans.end_place[order])
    one, other = spread(np.arange(len(order)) + 1, following)
    return order[one], order[other]
