"""Says which terms' links depend on a spelling, a word or another term."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import sorted_distinct
from termloom_services.arrays.keys import mixed
from termloom_services.arrays.postings import Directory, Postings


@dataclass(frozen=True)
class Triggers(Postings):
    """The keys are hashes of what may change. A row that no longer holds does no harm."""

    term: np.ndarray  # Its key.

    @staticmethod
    def of(keys: np.ndarray, terms: np.ndarray) -> "Triggers":
        rows = np.unique(mixed(mixed(keys, terms), keys), return_index=True)[1]
        rows = rows[np.argsort(keys[rows])]
        return Triggers(*Postings.bounds(keys[rows]), terms[rows])

    @staticmethod
    def joined(parts: Sequence["Triggers"]) -> "Triggers":
        keys = np.concatenate([np.repeat(one.keys, np.diff(one.offsets)) for one in parts])
        return Triggers.of(keys, np.concatenate([one.term for one in parts]))


def triggered(triggers: Sequence[Triggers], keys: np.ndarray) -> np.ndarray:
    """The terms' keys, in order."""
    directory = Directory(triggers)
    return sorted_distinct(directory.runs(keys).of(directory.column("term")))
