"""Phrases that differ in one word. They follow once people accept the two words, or two such pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from termloom_services.results.synonym_ranking import LIKELY
from termloom_services.results.thesaurus import Link, ThesaurusTables
from termloom_shared.spelling import fold

Swap = frozenset[str]
Pair = tuple[str, str]

_LEAST_VOTES, _VOTE_OF_A_NO = 2, -2


def swap_of(one: str, other: str) -> Swap | None:
    words, others = fold(one).split(), fold(other).split()
    if len(words) != len(others):
        return None
    differing = [frozenset(pair) for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
    return differing[0] if len(differing) == 1 else None


class WordSwaps:
    def __init__(self, tables: ThesaurusTables, verdicts: Iterable[tuple[str, str, bool]]) -> None:
        self._tables, self._votes = tables, Counter[Swap]()
        for one, other, are_synonyms in verdicts:
            if swap := swap_of(one, other):
                self._votes[swap] += (1 if " " in one else _LEAST_VOTES) if are_synonyms else _VOTE_OF_A_NO

    def following(self) -> list[Pair]:
        return [
            pair for swap, votes in self._votes.items() if votes >= _LEAST_VOTES for pair in self._pairs[swap]
        ]

    def waiting_on(self, one: str, other: str) -> int:
        """How many pairs a yes to this one would bring nearer to following."""
        swap = swap_of(one, other)
        return len(self._pairs[swap]) if swap and 0 <= self._votes[swap] < _LEAST_VOTES else 0

    @cached_property
    def _pairs(self) -> dict[Swap, list[Pair]]:
        """Only those that the corpus itself makes likely."""
        found, terms = self._tables.suggestions, self._tables.words.term
        is_phrase = pc.match_substring(terms, " ").to_numpy(zero_copy_only=False) & self._tables.listed
        likely = (found.link == Link.SYNONYM) & (found.score >= LIKELY) & is_phrase[found.row]
        rows = np.unique(np.sort(np.column_stack([found.row[likely], found.target[likely]])), axis=0)
        pairs: dict[Swap, list[Pair]] = defaultdict(list)
        for pair in zip(*(terms.take(side).to_pylist() for side in rows.T), strict=True):
            if swap := swap_of(*pair):
                pairs[swap].append(pair)
        return pairs
