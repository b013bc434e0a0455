from collections.abc import Iterator
from dataclasses import dataclass, field

from termloom.transport import Json, warn_if_stale


@dataclass(frozen=True)
class Candidate:
    term: str
    score: float
    forms: list[str]
    count: int
    examples: list[Json]
    reasons: list[Json]


@dataclass(frozen=True)
class Expansion:
    """One round of proposals, best first. Iterating gives its candidates."""

    candidates: list[Candidate]
    unknown: list[Json]  # Given terms that the corpus lacks, each with its nearest spellings.
    model: Json
    stale: list[Json] = field(default_factory=list)

    @staticmethod
    def from_result(result: Json) -> "Expansion":
        candidates = [
            Candidate(*(found[name] for name in Candidate.__annotations__)) for found in result["candidates"]
        ]
        return Expansion(
            candidates, result["unknown"], result["model"], warn_if_stale(result).get("stale", [])
        )

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates)

    def __len__(self) -> int:
        return len(self.candidates)
