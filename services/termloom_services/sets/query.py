"""What a round of expansion is asked, and what a method answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

import numpy as np

from termloom_services.annotation import Text
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_shared.plain import Json

_MOST_RIVALS = 500


@dataclass(frozen=True)
class Query:
    """A request for one round of expansion: the judgements so far, and the method."""

    seeds: Sequence[str]
    rejected: Sequence[str] = ()
    undecided: Sequence[str] = ()  # Neither learnt from nor proposed.
    rivals: Sequence[str] = ()  # Members of other sets: weak negatives that may still be proposed.
    weights: Mapping[str, float] = field(default_factory=dict)  # Of seeds and rejected terms; 1 by default.
    limit: int = 20
    min_count: int = 1
    open: bool = False  # Propose what would teach a tagger most, not the likeliest members.
    method: str = "default"
    vectors: str | None = None
    options: Json = field(default_factory=dict)


def in_turn(rivals: Iterable[Sequence[str]]) -> list[str]:
    """`Query.rivals` from several sets' members, of which each gets its share."""
    return list(islice(filter(None, chain.from_iterable(zip_longest(*rivals))), _MOST_RIVALS))


@dataclass(frozen=True)
class Judged:
    """Phrases that the text holds, one for each group of variants."""

    phrases: list[str]
    ids: np.ndarray  # Their terms; -1 for a phrase that is not in the index.
    weights: np.ndarray
    outside: Matches  # Where those that are not in the index occur.

    def __len__(self) -> int:
        return len(self.phrases)


@dataclass(frozen=True)
class Round:
    """A query, looked up in a corpus."""

    query: Query
    text: Text
    words: Words
    terms: TermIndex
    accepted: Judged
    rejected: Judged
    rivals: Judged
    eligible: np.ndarray  # bool a term: it may be proposed.
    unknown: list[str]  # Seeds that the text lacks.


@dataclass(frozen=True)
class Ranking:
    """A method's answer: a score for each term of the index."""

    scores: np.ndarray  # A term; -inf keeps it from being proposed.
    reasons: Callable[[np.ndarray], list[list[Json]]] | None = None  # For the terms that are proposed.
