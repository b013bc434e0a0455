"""Tells what has been seen before, in little memory."""

import numpy as np


class HashSet:
    """Eight bytes a hash: sorted runs, merged as they grow."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def add(self, hashes: list[int]) -> np.ndarray:
        """Which of them came before, in this call or an earlier one."""
        distinct, first = np.unique(np.array(hashes, np.int64), return_index=True)
        new = np.ones(len(distinct), bool)
        for run in self._runs:
            new &= run.take(run.searchsorted(distinct), mode="clip") != distinct
        run = distinct[new]
        while self._runs and len(self._runs[-1]) <= len(run):
            run = np.sort(np.concatenate([self._runs.pop(), run]), kind="stable")
        if len(run):
            self._runs.append(run)
        repeated = np.ones(len(hashes), bool)
        repeated[first[new]] = False
        return repeated
