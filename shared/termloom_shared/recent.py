"""Remembers what is slow to read, until its source changes."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Holds one version of each of the values that were used last."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._values: OrderedDict[Hashable, tuple[Hashable, T]] = OrderedDict()

    def get(self, key: Hashable, version: Hashable, read: Callable[[], T]) -> T:
        """A value that has come out the same stays the same object."""
        known = self._values.get(key)
        value = known[1] if known and known[0] == version else read()
        if known and value is not known[1] and value == known[1]:
            value = known[1]
        with self._lock:
            self._values[key] = version, value
            self._values.move_to_end(key)
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        return value
