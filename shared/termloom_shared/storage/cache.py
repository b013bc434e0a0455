"""One host's copies of artifacts: downloaded once, checked, and memory-mapped by all its processes."""

import fcntl
import logging
import os
import shutil
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from filelock import FileLock

from termloom_shared.counters import Counters
from termloom_shared.outages import Outage
from termloom_shared.records.artifacts import Artifact
from termloom_shared.storage.opened import OpenArtifacts
from termloom_shared.storage.store import Checksum, Store, chunks_of, remove_folder

T = TypeVar("T")
K = TypeVar("K")
Stamp = tuple[tuple[int, int, int], ...]

# A folder that was just handed out may not have been opened yet.
_IN_USE_SECONDS = 60
_CHECKED_ENTRIES = 10_000
_KEPT_OPEN, _PIECES_KEPT_OPEN = 24, 4000
_CHECK_NOTE, _SHARED_CHECK_BYTES, _CHECK_SECONDS = ".checked", 2**22, 24 * 3600
_FULL_BYTES = 2**26

log = logging.getLogger(__name__)


class ArtifactCache:
    def __init__(self, store: Store, folder: Path, capacity: int, counters: Counters) -> None:
        self._store, self._capacity, self._counters = store, capacity, counters
        self.folder = folder
        self._entries, self._scratch, self._locks = (
            folder / name for name in ("entries", "scratch", "locks")
        )
        for path in (folder, self._entries, self._scratch, self._locks):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._checked: dict[str, Stamp] = {}
        self._sizes: dict[str, int] = {}
        self._opened, self._pieces = OpenArtifacts(_KEPT_OPEN), OpenArtifacts(_PIECES_KEPT_OPEN)

    def fetch(self, artifact: Artifact) -> Path:
        return self._fetch(artifact)[0]

    def open(self, artifact: Artifact, load: Callable[[K, Path], T], kind: K) -> T:
        """`load(kind, folder)`, remembered while the files stay the same."""
        return self._opened.get(load, kind, *self._fetch(artifact))

    def open_piece(self, artifact: Artifact, load: Callable[[K, Path], T], kind: K) -> tuple[T, Stamp]:
        """Like `open`, for what only maps its files, and so can stay open by the thousand."""
        folder, stamp = self._fetch(artifact)
        return self._pieces.get(load, kind, folder, stamp), stamp

    def is_untouched(self, artifact: Artifact, stamp: Stamp) -> bool:
        """Asking counts as using it."""
        folder = self._entries / artifact.id
        with suppress(FileNotFoundError):
            os.utime(folder)
            return _stamp(artifact, folder) == stamp
        return False

    def close_all(self) -> None:
        self._opened.close_all()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder that goes away afterwards, even if the process is killed."""
        with TemporaryDirectory(dir=self._scratch) as parent, _holding(Path(parent)):
            folder = Path(parent) / "files"
            folder.mkdir()
            try:
                yield folder
            except OSError as error:  # numpy reports a full disk without its errno.
                if shutil.disk_usage(parent).free < _FULL_BYTES:
                    raise Outage(f"The disk of {self.folder} is full") from error
                raise

    def adopt(self, artifact: Artifact, folder: Path) -> None:
        """Takes over the scratch folder that an artifact was made from, which saves downloading it."""
        with self._lock(artifact.id):
            if not (self._entries / artifact.id).exists():
                _note_check(folder, _stamp(artifact, folder))  # Its checksums have just been taken.
                folder.rename(self._entries / artifact.id)

    def held(self) -> list[str]:
        return [path.name for path in self._entries.iterdir()]

    def sweep(self, gone: Collection[str], capacity: int | None = None) -> None:
        """Drops the named artifacts, the scratch folders of dead processes, and what exceeds the capacity."""
        for name in gone:
            self._drop(name)
        for path in self._scratch.iterdir():
            with suppress(BlockingIOError, FileNotFoundError):
                if (path / "files").exists() or path.stat().st_mtime < time.time() - _IN_USE_SECONDS:
                    with _holding(path):
                        remove_folder(path)
        # An entry never changes, and a large model has thousands of files.
        known = self._sizes
        self._sizes = sizes = {name: known.get(name) or self._measure(name) for name in self.held()}
        excess = sum(sizes.values()) - (self._capacity if capacity is None else capacity)
        if excess <= 0:
            return
        for used_at, name in sorted((self._used_at(name), name) for name in sizes):
            if excess <= 0 or used_at > time.time() - _IN_USE_SECONDS:
                break
            self._drop(name)
            excess -= sizes[name]

    def _fetch(self, artifact: Artifact) -> tuple[Path, Stamp]:
        folder = self._entries / artifact.id
        stamp = self._intact(artifact, folder)
        self._counters.count("cache_lookups", cache="artifacts", result="hit" if stamp else "miss")
        if not stamp:
            # A file lock, since it must end with its holder and hold while Redis is away.
            with self._lock(artifact.id):
                if not self._intact(artifact, folder):
                    self._download(artifact, folder)
                stamp = _stamp(artifact, folder)
        os.utime(folder)
        return folder, stamp

    def _intact(self, artifact: Artifact, folder: Path) -> Stamp | None:
        """Reads the files in full when this process first sees them, and whenever they have been touched."""
        try:
            stamp = _stamp(artifact, folder)
            if self._checked.get(artifact.id) == stamp:
                return stamp
            if not _was_checked(folder, stamp):
                if any(_measure_file(folder / name) != entry for name, entry in artifact.files.items()):
                    log.warning("The cached copy of artifact %s is damaged; fetching it again", artifact.id)
                    return None
                _note_check(folder, stamp)
        except FileNotFoundError:
            return None
        if len(self._checked) > _CHECKED_ENTRIES:
            self._checked.clear()
        self._checked[artifact.id] = stamp
        return stamp

    def _download(self, artifact: Artifact, folder: Path) -> None:
        with self.scratch() as scratch:
            self._store.get_folder(artifact.prefix, artifact.files, scratch)
            _note_check(scratch, _stamp(artifact, scratch))
            remove_folder(folder)
            scratch.rename(folder)
        self._checked[artifact.id] = _stamp(artifact, folder)

    def _measure(self, name: str) -> int:
        with suppress(FileNotFoundError):
            return sum(path.stat().st_size for path in (self._entries / name).rglob("*"))
        return 0

    def _used_at(self, name: str) -> float:
        with suppress(FileNotFoundError):
            return (self._entries / name).stat().st_mtime
        return 0

    def _drop(self, name: str) -> None:
        with self._lock(name):
            remove_folder(self._entries / name)

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._locks / name[:3])


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    """A lock rather than a process id, which means nothing to another container that shares the cache."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _stamp(artifact: Artifact, folder: Path) -> Stamp:
    stats = (os.stat(f"{folder}/{name}") for name in artifact.files)  # noqa: PTH116 (runs in every round)
    return tuple((stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats)


def _note_check(folder: Path, stamp: Stamp) -> None:
    """A large model has gigabytes, which the host's other processes then need not read."""
    if sum(size for _, size, _ in stamp) >= _SHARED_CHECK_BYTES:
        with suppress(OSError):
            (folder / _CHECK_NOTE).write_text(repr(stamp))


def _was_checked(folder: Path, stamp: Stamp) -> bool:
    """Lately, and since the host started: a power cut can empty a file and leave its stamp."""
    with suppress(OSError, ValueError):
        age = time.time() - (folder / _CHECK_NOTE).stat().st_mtime
        return age < min(time.monotonic(), _CHECK_SECONDS) and (folder / _CHECK_NOTE).read_text() == repr(
            stamp
        )
    return False


def _measure_file(path: Path) -> list[Any]:
    checksum = Checksum()
    deque(checksum.passing(chunks_of(path)), maxlen=0)
    return checksum.entry
