"""Counts the bytes of an upload, for progress and for the limit on unpacking."""

import io
import time
from collections.abc import Callable
from typing import Any

from termloom_services.reading.options import ReadLimits
from termloom_shared.errors import LimitExceeded
from termloom_shared.plain import Progress

_FREE_EXPANSION = 2**29


def allowance_for(size: int, limits: ReadLimits) -> int:
    """The bytes that an upload of this size may unpack to."""
    return min(limits.expanded_bytes, max(_FREE_EXPANSION, limits.expansion_ratio * size))


class Meter:
    """The bytes that an upload has read and unpacked so far."""

    def __init__(self, total: int, allowance: int, progress: Progress) -> None:
        self.total, self.allowance, self._progress = total, allowance, progress
        self.done = self.unpacked = 0
        self.interruption: Exception | None = None  # What `progress` raised, which is no fault of a file.
        self._reported = 0.0

    def read(self, size: int) -> None:
        self.done += size
        if time.monotonic() - self._reported > 0.5:
            self._reported = time.monotonic()
            try:
                self._progress(min(self.done, self.total), self.total)
            except Exception as error:
                self.interruption = error
                raise

    def unpack(self, size: int) -> None:
        self.expect(size)
        self.unpacked += size
        self.read(0)

    def expect(self, size: int) -> None:
        if self.unpacked + size > self.allowance:
            raise LimitExceeded(
                "expanded_too_large",
                f"The upload unpacks to more than its limit of {self.allowance:,} bytes. Send it unpacked or "
                "in parts, or have the operator raise the limit.",
            )


class Metered(io.RawIOBase):
    """A stream that tells `count` of each read, and serves `head` first."""

    def __init__(self, stream: Any, count: Callable[[int], None], head: bytes = b"") -> None:
        self._stream, self._count, self._head = stream, count, memoryview(head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._head:
            data, self._head = bytes(self._head[: len(buffer)]), self._head[len(buffer) :]
        else:
            data = self._stream.read(len(buffer))
            self._count(len(data))
        buffer[: len(data)] = data
        return len(data)
