"""Masks with a value for each token, and the spans that they make."""

import numpy as np

from termloom_services.arrays.ranges import offsets_of


def before(values: np.ndarray, steps: int = 1) -> np.ndarray:
    """For each token, the value of the one before it."""
    shifted = np.zeros_like(values)
    shifted[steps:] = values[:-steps]
    return shifted


def after(values: np.ndarray, steps: int = 1) -> np.ndarray:
    """For each token, the value of the one after it."""
    shifted = np.zeros_like(values)
    shifted[:-steps] = values[steps:]
    return shifted


def running_total(mask: np.ndarray) -> np.ndarray:
    """For each token and for the end, how many of the tokens before it are in the mask."""
    return offsets_of(mask, np.int32)


def runs(member: np.ndarray, breaks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of unbroken runs of members. A token in `breaks` starts a new run."""
    first = member & (breaks | ~before(member))
    last = member & (after(first) | ~after(member))
    return np.flatnonzero(first).astype(np.int32), np.flatnonzero(last).astype(np.int32) + 1


def trimmed(
    start: np.ndarray, end: np.ndarray, may_open: np.ndarray, may_close: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The spans, shortened until they start and end as they may. Some come out empty."""
    start, end = start.copy(), end.copy()
    active = np.flatnonzero(end > start)
    while len(active := active[~may_open[start[active]]]):
        start[active] += 1
        active = active[end[active] > start[active]]
    active = np.flatnonzero(end > start)
    while len(active := active[~may_close[end[active] - 1]]):
        end[active] -= 1
        active = active[end[active] > start[active]]
    return start, end


def count_within(flags: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How many tokens of each span are flagged."""
    totals = running_total(flags)
    return totals[np.maximum(ends, starts)] - totals[starts]
