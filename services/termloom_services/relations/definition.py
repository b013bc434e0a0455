"""What a user says about a relation: where it starts, and their judgements since."""

from dataclasses import dataclass, field

import numpy as np

from termloom_services.arrays.groups import looked_up
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.results.mentions import Mentions, as_keys, is_pattern_id


@dataclass(frozen=True)
class Definition:
    """A relation as its user defined it: the arguments, the seeds and the method."""

    head: Argument
    tail: Argument
    seed_pairs: list[list[str]] = field(default_factory=list)
    seed_verbs: list[str] = field(default_factory=list)
    seed_patterns: list[str] = field(default_factory=list)
    method: str = "default"
    similarity: float = 0.7  # The cut-off k of the methods that compare vectors.
    symmetric: bool = False


@dataclass(frozen=True)
class Rival:
    """Another relation over the same sets."""

    definition: Definition
    judgements: dict[str, bool]


@dataclass(frozen=True)
class Verdicts:
    """People's judgements of candidates and patterns: 1 for accepted, -1 for rejected, else 0."""

    mention: np.ndarray  # A value for each candidate.
    pattern: np.ndarray  # A value for each pattern.

    @staticmethod
    def of(mentions: Mentions, judgements: dict[str, bool]) -> "Verdicts":
        def verdicts(keys: np.ndarray, of_patterns: bool) -> np.ndarray:
            ids = [one for one in judgements if is_pattern_id(one) == of_patterns]
            return looked_up(keys, as_keys(ids), np.array([judgements[one] for one in ids]) * 2 - 1).astype(
                np.int8
            )

        return Verdicts(verdicts(mentions.id, False), verdicts(mentions.pattern_ids, True))

    def balance(self, mentions: Mentions) -> np.ndarray:
        """For each pattern, its accepted mentions less its rejected ones."""
        return np.bincount(mentions.pattern, self.mention, len(self.pattern)) * (mentions.pattern_ids != 0)
