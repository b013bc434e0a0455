"""Arrays that lie in many files, and are read as one without being copied.

Indexing costs in proportion to what is asked for. Any other use makes the whole array first.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.lib.stride_tricks import as_strided

from termloom_services.arrays.groups import grouped
from termloom_services.arrays.ranges import offsets_of, within

_LONG_RUN = 500  # With so many rows for each part, it pays to read them part by part.


class LazyArray(NDArrayOperatorsMixin):
    """A subclass says how to `gather` rows."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.shape, self.dtype, self.ndim = shape, dtype, len(shape)

    def gather(self, rows: np.ndarray) -> np.ndarray:
        """`rows` is flat, and within bounds."""
        raise NotImplementedError

    def between(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The rows of all the ranges, in order."""
        return self.gather(within(start, end))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self[index[0]][
                (slice(None),) * (np.ndim(index[0]) or isinstance(index[0], slice)) + index[1:]
            ]
        if isinstance(index, slice):
            return self.gather(np.arange(*index.indices(len(self))))
        rows = np.asarray(index)
        if rows.dtype == bool:
            rows = np.flatnonzero(rows)
        if not rows.size:
            return np.zeros(rows.shape + self.shape[1:], self.dtype)
        least, most = rows.min(), rows.max()
        if least < -len(self) or most >= len(self):
            raise IndexError(f"Rows {least} to {most} are not among {len(self)}.")
        flat = (rows % len(self) if least < 0 else rows).ravel()
        return self.gather(flat).reshape(rows.shape + self.shape[1:])[()]

    def take(self, rows: Any, axis: int = 0, out: None = None, mode: str = "raise") -> np.ndarray:
        if mode != "raise" and np.size(rows) and not 0 <= np.min(rows) <= np.max(rows) < len(self):
            rows = np.clip(rows, 0, len(self) - 1) if mode == "clip" else rows % max(len(self), 1)
        return self[rows]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        whole = (np.asarray(one) if isinstance(one, LazyArray) else one for one in inputs)
        return getattr(ufunc, method)(*whole, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)


class Spliced(LazyArray):
    """Arrays one after the other, each with a number added to its values."""

    def __init__(self, parts: Sequence[np.ndarray], shifts: np.ndarray | None = None) -> None:
        kept = [number for number, part in enumerate(parts) if len(part)]
        self.parts = [parts[number] for number in kept]
        self.starts = offsets_of(np.array([len(part) for part in self.parts]))
        super().__init__((int(self.starts[-1]), *self.parts[0].shape[1:]), self.parts[0].dtype)
        self._shifts = None if shifts is None else shifts[kept].astype(self.dtype)
        # All parts lie in one address space, so an array that spans it reads from any of them in one call.
        # Only addresses within the parts are ever read.
        size, self._stride = self.dtype.itemsize, int(np.prod(self.shape[1:]))
        layouts = {
            (one.flags.c_contiguous and one.flags.aligned, one.dtype, one.shape[1:]) for one in self.parts
        }
        if layouts != {(True, self.dtype, self.shape[1:])}:
            raise ValueError("Only contiguous arrays of one type can be spliced.")
        addresses = np.array([part.ctypes.data for part in self.parts], np.int64)
        origins = (addresses - addresses.min()) // size
        extent = int((origins + np.diff(self.starts) * self._stride).max()) - self._stride + 1
        lowest = self.parts[addresses.argmin()]
        self._memory = as_strided(lowest, (extent, *self.shape[1:]), (size,) * self.ndim, writeable=False)
        self._origins = origins - self.starts[:-1] * self._stride

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer) and 0 <= index < len(self):
            part = self.part_of(index)
            value = self.parts[part][index - self.starts[part]]
            return value if self._shifts is None else value + self._shifts[part]
        return super().__getitem__(index)

    def part_of(self, rows: Any) -> np.ndarray:
        return self.starts[1:].searchsorted(rows, "right")

    def gather(self, rows: np.ndarray) -> np.ndarray:
        if len(rows) > _LONG_RUN * len(self.parts) and (rows[1:] >= rows[:-1]).all():
            return self._gather_in_order(rows)
        part = self.part_of(rows)
        values = self._memory[
            self._origins[part] + (rows if self.ndim == 1 else rows * np.int64(self._stride))
        ]
        return values if self._shifts is None else values + self._shifts[part]

    def _gather_in_order(self, rows: np.ndarray) -> np.ndarray:
        values, bounds = (
            np.empty((len(rows), *self.shape[1:]), self.dtype),
            rows.searchsorted(self.starts.astype(rows.dtype)),
        )
        for number, part in enumerate(self.parts):
            some = slice(bounds[number], bounds[number + 1])
            part.take(rows[some] - self.starts[number], axis=0, out=values[some], mode="clip")
        return values if self._shifts is None else values + np.repeat(self._shifts, np.diff(bounds))

    def between(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        part = self.part_of(np.minimum(start, len(self) - 1))
        if self.ndim > 1 or (start < 0).any() or (end > self.starts[part + 1]).any():
            return self[within(start, end)]
        values = self._memory[within(self._origins[part] + start, self._origins[part] + end)]
        return values if self._shifts is None else values + np.repeat(self._shifts[part], end - start)

    def stretch(self, part: int, start: int, end: int) -> np.ndarray:
        """A range that lies within the part."""
        values = self.parts[part][start - self.starts[part] : end - self.starts[part]]
        return values if self._shifts is None else values + self._shifts[part]

    def searchsorted(self, values: Any, side: Any = "left", sorter: None = None) -> Any:
        flat = np.ravel(values)
        shifts = np.zeros(len(self.parts), self.dtype) if self._shifts is None else self._shifts
        part = np.searchsorted(self.gather(self.starts[1:-1]), flat, side)
        order, found = grouped(part), np.empty(len(flat), np.int64)
        local = (flat - shifts[part])[order].astype(self.dtype)  # numpy would convert the part instead.
        bounds = np.searchsorted(part[order], np.arange(len(self.parts) + 1))
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            some = slice(bounds[number], bounds[number + 1])
            found[order[some]] = self.parts[number].searchsorted(local[some], side)
        return (found + self.starts[part]).reshape(np.shape(values))[()]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        whole = np.concatenate(self.parts)
        for number, shift in enumerate(() if self._shifts is None else self._shifts):
            whole[self.starts[number] : self.starts[number + 1]] += shift
        return np.asarray(whole, dtype)


class Reordered(LazyArray):
    """`base[order]`."""

    def __init__(self, base: np.ndarray, order: np.ndarray) -> None:
        super().__init__((len(order), *base.shape[1:]), base.dtype)
        self.base, self.order = base, order

    def gather(self, rows: np.ndarray) -> np.ndarray:
        return self.base[self.order[rows]]


def splice(parts: Sequence[np.ndarray], shifts: np.ndarray | None = None) -> np.ndarray:
    """Stands for the concatenation. A part's `shifts` is added to its values."""
    filled = [number for number, part in enumerate(parts) if part.size]
    if len(filled) > 1:
        return cast(np.ndarray, Spliced(parts, shifts))
    if not filled:
        return np.concatenate(parts)
    [only] = filled
    return (
        parts[only] + parts[only].dtype.type(shifts[only])
        if shifts is not None and shifts[only]
        else parts[only]
    )


def splice_offsets(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Of arrays that each say where some ranges start, and then where the last one ends."""
    shifts = offsets_of(np.array([part[-1] for part in parts]))
    return splice([*(part[:-1] for part in parts[:-1]), parts[-1]], shifts[:-1])


def stretches(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """`between` for long ranges, each within one of the arrays that were spliced."""
    start, end = start[end > start], end[end > start]
    if isinstance(values, Spliced):
        some = list(map(values.stretch, values.part_of(start).tolist(), start.tolist(), end.tolist()))
    else:
        some = [values[first:last] for first, last in zip(start.tolist(), end.tolist(), strict=True)]
    return np.concatenate([values[:0], *some])


def between(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The values in all the ranges, in order."""
    return values.between(start, end) if isinstance(values, LazyArray) else values[within(start, end)]
