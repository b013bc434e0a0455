"""Counts events in each process. Redis adds them up, so that one scrape covers the whole cluster."""

import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping

import orjson

# Upper bounds, in seconds, from an interactive round to a large build.
BUCKETS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 3600, 21600, float("inf"))

Labels = tuple[tuple[str, str], ...]


class Counters:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._amounts: dict[tuple[str, Labels, str], float] = defaultdict(float)

    def count(self, name: str, **labels: str) -> None:
        with self._lock:
            self._amounts[name, tuple(labels.items()), "total"] += 1

    def time(self, name: str, seconds: float, **labels: str) -> None:
        with self._lock:
            self._amounts[name, tuple(labels.items()), "sum"] += seconds
            self._amounts[name, tuple(labels.items()), str(bisect_left(BUCKETS, seconds))] += 1

    def take(self) -> dict[bytes, float]:
        """What has been counted since the last call."""
        with self._lock:
            amounts, self._amounts = self._amounts, defaultdict(float)
        return {orjson.dumps(key): amount for key, amount in amounts.items()}


def by_name(amounts: Mapping[bytes, bytes]) -> dict[str, dict[Labels, dict[str, float]]]:
    """For each name and labels: a `total`, or a `sum` and a count under each bucket's number."""
    series: dict[str, dict[Labels, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for key, amount in amounts.items():
        name, labels, part = orjson.loads(key)
        series[name][tuple(map(tuple, labels))][part] = float(amount)
    return series
