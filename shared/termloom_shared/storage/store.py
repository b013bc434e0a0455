"""The object store: a local folder or S3, through obstore.

On S3 a large file is a run of objects. A multipart upload would do, but its parts are hidden from listings
and stay for good if the writer is killed.
"""

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import obstore
import xxhash
from obstore.store import LocalStore, from_url

from termloom_shared.errors import DomainError
from termloom_shared.outages import Outage
from termloom_shared.plain import Json

CHUNK_BYTES = 2**20

# Each request moves one piece, so that none outlasts its timeout however large the file or slow its reader.
_PIECE_BYTES = 8 * CHUNK_BYTES
_PARALLEL_FILES, _PARALLEL_PIECES = 4, 2
# An outage should surface soon: the job is then put back, and the slot is free meanwhile.
_RETRIES: Any = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


class Checksum:
    """Measures the chunks that pass through it."""

    def __init__(self) -> None:
        self.size, self._hash = 0, xxhash.xxh3_128()

    def passing(self, chunks: Iterable[Any]) -> Iterator[Any]:
        for chunk in chunks:
            self._hash.update(chunk)
            self.size += len(chunk)
            yield chunk

    @property
    def entry(self) -> list[Any]:
        return [self.size, self._hash.hexdigest()]


class Store:
    def __init__(self, url: str) -> None:
        self._store = (
            from_url(url, mkdir=True) if url.startswith("file:") else from_url(url, retry_config=_RETRIES)
        )
        self.folder = Path(self._store.prefix or "/") if isinstance(self._store, LocalStore) else None

    def put(self, key: str, chunks: Iterable[bytes]) -> list[Any]:
        """Streams one file into the store, durably, and gives its [size, checksum]."""
        entry = self._write(key, chunks)
        self._sync([key])
        return entry

    def put_folders(self, folders: Mapping[str, Path]) -> dict[str, Json]:
        """Stores each under its prefix, and gives its files' entries by their names."""
        files = [
            (prefix, path.relative_to(folder).as_posix(), path)
            for prefix, folder in folders.items()
            for path in sorted(folder.rglob("*"))
            if path.is_file()
        ]
        keys = [f"{prefix}/{name}" for prefix, name, _ in files]
        entries: dict[str, Json] = {prefix: {} for prefix in folders}
        with ThreadPoolExecutor(_PARALLEL_FILES) as pool:
            written = pool.map(self._write, keys, (chunks_of(path) for _, _, path in files))
            for (prefix, name, _), entry in zip(files, written, strict=True):
                entries[prefix][name] = entry
            self._sync(keys, pool.map)
        return entries

    def stream(self, key: str, expected: list[Any]) -> Iterator[bytes]:
        """A file's chunks. It raises after the last if they are not what was stored."""
        checksum = Checksum()
        with suppress(FileNotFoundError):
            yield from checksum.passing(map(bytes, self._pieces(key, expected[0])))
        if checksum.entry != expected:
            raise DomainError(
                "damaged_artifact",
                f"{key} is missing or damaged in the object store. Restore it from a backup.",
            )

    def get_folder(self, prefix: str, files: Json, folder: Path) -> None:
        def get(name: str) -> None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as file:
                file.writelines(self.stream(f"{prefix}/{name}", files[name]))

        with ThreadPoolExecutor(_PARALLEL_FILES) as pool:
            list(pool.map(get, files))

    def delete(self, prefix: str) -> None:
        if self.folder:
            # obstore would leave the folders behind, and the part files of a killed writer.
            remove_folder(self.folder / prefix)
            return
        for batch in self.keys(prefix):
            with _reaching_store():
                obstore.delete(self._store, batch)

    def ping(self) -> None:
        with suppress(FileNotFoundError), _reaching_store(may_be_missing=True):
            obstore.head(self._store, "probes/none")

    def keys(self, prefix: str) -> Iterator[list[str]]:
        """In batches."""
        with _reaching_store():
            for batch in obstore.list(self._store, prefix, chunk_size=1000):
                yield [entry["path"] for entry in batch]

    def _write(self, key: str, chunks: Iterable[bytes]) -> list[Any]:
        checksum = Checksum()
        (self._write_whole if self.folder else self._write_pieces)(key, checksum.passing(chunks))
        return checksum.entry

    def _write_whole(self, key: str, chunks: Iterable[bytes]) -> None:
        writer = obstore.open_writer(self._store, key, buffer_size=_PIECE_BYTES, max_concurrency=2)
        for chunk in chunks:
            with _reaching_store():
                writer.write(chunk)
        with _reaching_store():
            writer.close()

    def _write_pieces(self, key: str, chunks: Iterable[bytes]) -> None:
        """No request is under way once it has returned or raised, so deleting the prefix leaves nothing."""

        def put(number: int, piece: bytes) -> None:
            with _reaching_store():
                obstore.put(self._store, _piece_key(key, number), piece, use_multipart=False)

        under_way: deque[Future[None]] = deque()
        with ThreadPoolExecutor(_PARALLEL_PIECES) as pool:
            for number, piece in enumerate(_in_pieces(chunks)):
                if len(under_way) == _PARALLEL_PIECES:
                    under_way.popleft().result()
                under_way.append(pool.submit(put, number, piece))
            for request in under_way:
                request.result()

    def _pieces(self, key: str, size: int) -> Iterator[Any]:
        with _reaching_store(may_be_missing=True):
            if size <= _PIECE_BYTES:
                yield obstore.get(self._store, key).bytes()
            elif (first := obstore.head(self._store, key)["size"]) == size:
                for start in range(0, size, _PIECE_BYTES):
                    yield obstore.get_range(
                        self._store, key, start=start, end=min(start + _PIECE_BYTES, size)
                    )
            elif first == _PIECE_BYTES:
                for number in range(-(-size // _PIECE_BYTES)):
                    yield obstore.get(self._store, _piece_key(key, number)).bytes()

    def _sync(self, keys: Iterable[str], each: Callable[..., Iterable[None]] = map) -> None:
        """obstore renames but does not fsync, and the database is about to promise that the files exist."""
        if self.folder:
            list(
                each(_fsync, {self.folder / path for key in map(Path, keys) for path in (key, *key.parents)})
            )


def _fsync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _piece_key(key: str, number: int) -> str:
    return f"{key}={number}" if number else key


def _in_pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """At least one, and all but the last of the same size."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        while len(held) > _PIECE_BYTES:
            yield bytes(memoryview(held)[:_PIECE_BYTES])
            del held[:_PIECE_BYTES]
    yield bytes(held)


@contextmanager
def _reaching_store(may_be_missing: bool = False) -> Iterator[None]:
    try:
        yield
    except (obstore.exceptions.BaseError, OSError) as error:  # Its writers raise a bare OSError.
        if may_be_missing and isinstance(error, FileNotFoundError):
            raise
        raise Outage(f"The object store failed: {str(error).partition(chr(10))[0]}") from error


def remove_folder(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
