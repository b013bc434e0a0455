"""Counts by 64-bit hash, which add up whatever the order, and can be merged a range of hashes at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import numbered, shared_positions


class Partition(NamedTuple):
    """One of so many equal ranges of hashes."""

    number: int = 0
    of: int = 1

    def within(self, keys: np.ndarray) -> slice:
        """Of sorted hashes."""
        bounds = (2**64 * number // self.of for number in (self.number, self.number + 1))
        return slice(*(keys.searchsorted(np.uint64(one)) if one < 2**64 else len(keys) for one in bounds))


@dataclass(frozen=True)
class Tally:
    """A row for each key."""

    keys: np.ndarray  # uint64, sorted and distinct.
    counts: np.ndarray  # A column for each thing that is counted.
    labels: pa.Table | None = None  # What a key stands for, as it was first seen.

    def __len__(self) -> int:
        return len(self.keys)

    def __neg__(self) -> "Tally":
        return Tally(self.keys, -self.counts, self.labels)

    @staticmethod
    def of(keys: np.ndarray, columns: Iterable[Any] = (1,), kind: type = np.int32, **labels: Any) -> "Tally":
        """Adds up the rows with equal keys. A column may be one number for all rows."""
        distinct, number, first = sorted_groups(keys)
        sums = [np.bincount(number, np.broadcast_to(one, keys.shape), len(distinct)) for one in columns]
        table = pa.table({name: column.take(first) for name, column in labels.items()}) if labels else None
        return Tally(distinct, np.column_stack(sums).astype(kind), table)

    @staticmethod
    def sum(tallies: Sequence["Tally"], partition: Partition = Partition()) -> "Tally":  # noqa: B008
        parts = [one.take(partition.within(one.keys)) for one in tallies]
        if len(parts) == 1:
            return parts[0]
        whole = Tally.joined(parts)
        labels = (
            dict(zip(whole.labels.column_names, whole.labels.columns, strict=True))
            if whole.labels is not None
            else {}
        )
        return Tally.of(whole.keys, whole.counts.T, whole.counts.dtype.type, **labels)

    @staticmethod
    def joined(partitions: Sequence["Tally"]) -> "Tally":
        """Of successive ranges of hashes."""
        labels = [one.labels for one in partitions if one.labels is not None]
        keys, counts = (
            np.concatenate([getattr(one, name) for one in partitions]) for name in ("keys", "counts")
        )
        return Tally(keys, counts, pa.concat_tables(labels).combine_chunks() if labels else None)

    def take(self, rows: np.ndarray | slice) -> "Tally":
        labels = self.labels
        if labels is not None:
            labels = labels[rows] if isinstance(rows, slice) else labels.take(rows)
        return Tally(self.keys[rows], self.counts[rows], labels)

    def without_zeros(self) -> "Tally":
        return self.take(np.flatnonzero(self.counts.any(axis=1)))

    def label(self, name: str) -> pa.Array:
        assert self.labels is not None
        return self.labels[name].combine_chunks()

    def numbers(self, label: str) -> np.ndarray:
        return self.label(label).to_numpy(zero_copy_only=False)


def totals(tallies: Sequence[Tally], keys: np.ndarray) -> np.ndarray:
    """The sum of the tallies' counts for each of some sorted, distinct keys."""
    sums = np.zeros((len(keys), tallies[0].counts.shape[1]), tallies[0].counts.dtype)
    for tally in tallies:
        asked, rows = shared_positions(keys, tally.keys)
        sums[asked] += tally.counts[rows]
    return sums


def sorted_groups(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct keys in order, each key's number among them, and where each first stands."""
    distinct, number = numbered(keys)
    order = np.argsort(distinct)
    rank, first = np.empty((2, len(order)), np.int32)
    rank[order] = np.arange(len(order), dtype=np.int32)
    number = rank[number]
    first[number[::-1]] = np.arange(len(keys), dtype=np.int32)[::-1]
    return distinct[order], number, first
