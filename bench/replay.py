"""A simulated user who judges proposals by a gold list."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

Propose = Callable[[list[str], list[str]], Sequence[str]]  # (accepted, rejected) -> terms, best first.

ROUNDS = 10
PER_ROUND = 20


@dataclass(frozen=True)
class Session:
    hits: list[int]  # New members a round.
    accepted: list[str]  # The seeds too.
    rejected: list[str]

    def precision(self, proposals: int) -> float:
        return sum(self.hits[: proposals // PER_ROUND]) / proposals


def plain(term: str) -> str:
    """Lower case, without spaces around punctuation."""
    return re.sub(r"\s*([-'/,.()])\s*", r"\1", " ".join(term.lower().split()))


def normalised(term: str) -> str:
    return re.sub(r"(?<=\w{3})s$", "", plain(term))


def replay(propose: Propose, seeds: Sequence[str], gold: Iterable[str], rounds: int = ROUNDS) -> Session:
    """A missing proposal is a miss, and so is a second form of a member."""
    members = set(map(normalised, gold))
    unfound = members - set(map(normalised, seeds))
    accepted, rejected, hits = list(seeds), [], []
    for _ in range(rounds):
        before = len(unfound)
        for term in propose(list(accepted), list(rejected))[:PER_ROUND]:
            (accepted if normalised(term) in members else rejected).append(term)
            unfound.discard(normalised(term))
        hits.append(before - len(unfound))
    return Session(hits, accepted, rejected)
