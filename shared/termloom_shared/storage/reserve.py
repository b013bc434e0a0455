"""Room that is set aside beside SQLite's file, since deleting has to write before it frees anything."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_MIB = 2**20
_SMALL_BYTES, _LARGE_BYTES = 8 * _MIB, 128 * _MIB
LOW_DISK_BYTES = 2048 * _MIB


def lacking_bytes(folder: Path, set_aside: int = 0) -> int:
    """How much has to be freed before the folder's disk stops counting as full."""
    usage = shutil.disk_usage(folder)
    return max(0, _MIB + set_aside - usage.free) if usage.total else 0  # Some file systems do not say.


class Reserve:
    """A file that shrinks for deletions. Other work waits until it is whole again, and leaves it the room."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / "reserve"

    def lacking_bytes(self) -> int:
        return lacking_bytes(self.folder, self._wanted() - min(self._held(), self._wanted()))

    def draw(self) -> None:
        """Room for some transactions. In steps, as whatever filled the disk may take each one too."""
        step = max(_MIB, self._wanted() // 16)
        if self.lacking_bytes() and shutil.disk_usage(self.folder).free < step // 2:
            self._shrink(self._held() - step)

    def draw_most(self) -> None:
        """Room for rewriting files. What is left still serves to delete a corpus."""
        self._shrink(min(self._wanted() // 4, _SMALL_BYTES // 2))

    def refill(self) -> None:
        wanted = self._wanted()
        self._shrink(wanted)
        if (missing := wanted - self._held()) > 0 and not self.lacking_bytes():
            with suppress(OSError), self._file.open("ab") as file:
                if allocate := getattr(os, "posix_fallocate", None):
                    allocate(file.fileno(), 0, wanted)
                else:
                    file.write(bytes(missing))

    def _wanted(self) -> int:
        usage = shutil.disk_usage(self.folder)
        is_low = usage.free + self._held() < LOW_DISK_BYTES
        return min(_LARGE_BYTES if is_low else _SMALL_BYTES, usage.total // 8)

    def _held(self) -> int:
        try:
            return self._file.stat().st_size
        except FileNotFoundError:
            return 0

    def _shrink(self, size: int) -> None:
        if self._held() > max(0, size):
            os.truncate(self._file, max(0, size))
