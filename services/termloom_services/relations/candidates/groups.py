"""What the rest of the corpus says about a candidate's head, its tail and the pair of them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from termloom_services.arrays.groups import numbered, pair_keys


@dataclass(frozen=True)
class Groups:
    """Candidates with the same head, tail or pair. Those of one sentence are a single statement."""

    keys: np.ndarray  # uint64 a group.
    statement: np.ndarray  # int32 a candidate.
    group: np.ndarray  # int32 a statement.

    @staticmethod
    def of(keys: np.ndarray, sentence: np.ndarray) -> "Groups":
        distinct, group = numbered(keys)
        statements, statement = numbered(pair_keys(group, sentence))
        return Groups(distinct, statement, (statements >> 32).astype(np.int32))

    @property
    def of_candidates(self) -> np.ndarray:
        return self.group[self.statement]

    def sizes(self) -> np.ndarray:
        return np.bincount(self.group)[self.of_candidates]

    def support(self, probability: np.ndarray, *, own: bool = False) -> np.ndarray:
        """How much likelier than usual the relation is in the group's other statements, in log odds."""
        best = np.zeros(len(self.group))
        np.maximum.at(best, self.statement, probability)
        usual = np.clip(best.mean(), 1e-4, 1 - 1e-4)
        total, count = np.bincount(self.group, best)[self.group], np.bincount(self.group)[self.group]
        if not own:
            total, count = total - best, count - 1
        return (logit((total + usual) / (count + 1)) - logit(usual))[self.statement]
