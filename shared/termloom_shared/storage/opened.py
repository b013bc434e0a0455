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


class OpenArtifacts:
    """Keeps those used last, and lets go of any whose folder has left the cache, also in an idle process."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._loaded: OrderedDict[tuple[Path, Hashable], Any] = OrderedDict()
        self._folders: set[Path] = set()  # All that may still be mapped.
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
        if _mapped(gone) != set():  # A collection takes long, and only a cycle of references needs one.
            gc.collect()
            in_use = _mapped(gone) or set()
            with self._lock:
                self._folders |= in_use


def _mapped(folders: set[Path]) -> set[Path] | None:
    """None where the system does not say."""
    with suppress(OSError):
        mappings = Path("/proc/self/maps").read_text(errors="replace")
        return {folder for folder in folders if f"/{folder.name}/" in mappings}
    return None
