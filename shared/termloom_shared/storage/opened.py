"""The artifacts that one process has open. A file that is mapped stays on the disk, even once deleted."""

import gc
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

from termloom_shared.periodic import every

_WATCH_SECONDS = 2
_LONGEST_PAUSE = 16  # Checks.


class OpenArtifacts:
    """Keeps those used last, and lets go of any whose folder has left the cache, also in an idle process."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._loaded: OrderedDict[tuple[Path, Hashable], Any] = OrderedDict()
        self._folders: set[Path] = set()  # All that may still be mapped.
        self._lingering: set[Path] = set()  # Those that were deleted and still mapped at the last check,
        self._checks = 0  # and for how many checks no other has joined them.
        self._lock = threading.Lock()
        self._is_watching = False

    def get(self, load: Callable[[Any, Path], Any], kind: Any, folder: Path, stamp: Hashable) -> Any:
        key = folder, (load, kind, stamp)
        with self._lock:
            if key in self._loaded:
                self._loaded.move_to_end(key)
                return self._loaded[key]
        loaded = load(kind, folder)
        with self._lock:
            self._loaded[key] = loaded
            self._folders.add(folder)
            if len(self._loaded) > self._most:
                self._loaded.popitem(last=False)
            if not self._is_watching:
                self._is_watching = True
                every(_WATCH_SECONDS, self.close_deleted)
        return loaded

    def close_all(self) -> None:
        with self._lock:
            self._loaded.clear()

    def close_deleted(self) -> None:
        with self._lock:
            folders = list(self._folders)
        if not (gone := {folder for folder in folders if not folder.exists()}):
            return
        with self._lock:
            self._loaded = OrderedDict(item for item in self._loaded.items() if item[0][0] not in gone)
            self._folders -= gone
        lingering = _mapped(gone)
        # A collection stops the process for long, and only a cycle of references needs one. For files that
        # have outlasted some, it comes ever more rarely.
        self._checks = self._checks + 1 if lingering and lingering <= self._lingering else 1
        if lingering != set() and (self._checks.bit_count() == 1 or not self._checks % _LONGEST_PAUSE):
            gc.collect()
            lingering = _mapped(gone)
        with self._lock:
            self._lingering = lingering or set()
            self._folders |= self._lingering


def _mapped(folders: set[Path]) -> set[Path] | None:
    """None where the system does not say."""
    with suppress(OSError):
        names = set(Path("/proc/self/maps").read_text(errors="replace").split("/"))
        return {folder for folder in folders if folder.name in names}
    return None
