"""The object store: a local folder or S3, through obstore."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import obstore
import xxhash
from obstore.store import LocalStore, from_url

from termloom_shared.errors import TermloomError
from termloom_shared.plain import Json

STORE_OUTAGES = (obstore.exceptions.BaseError,)
CHUNK_BYTES = 2**20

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
        self._folder = Path(self._store.prefix or "/") if isinstance(self._store, LocalStore) else None

    def put(self, key: str, chunks: Iterable[bytes]) -> list[Any]:
        """Streams one file into the store, durably, and gives its [size, checksum]."""
        checksum = Checksum()
        writer = obstore.open_writer(self._store, key, buffer_size=8 * CHUNK_BYTES, max_concurrency=2)
        for chunk in checksum.passing(chunks):
            writer.write(chunk)
        writer.close()
        self._sync(key)
        return checksum.entry

    def put_folder(self, prefix: str, folder: Path) -> Json:
        names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        return {name: self.put(f"{prefix}/{name}", chunks_of(folder / name)) for name in names}

    def stream(self, key: str, expected: list[Any]) -> Iterator[Any]:
        """A file's chunks. It raises after the last if they are not what was stored."""
        checksum = Checksum()
        with suppress(FileNotFoundError):
            yield from checksum.passing(obstore.get(self._store, key).stream(min_chunk_size=CHUNK_BYTES))
        if checksum.entry != expected:
            raise TermloomError(
                "damaged_artifact",
                f"{key} is missing or damaged in the object store. Restore it from a backup.",
            )

    def get_folder(self, prefix: str, files: Json, folder: Path) -> None:
        for name, expected in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as file:
                file.writelines(self.stream(f"{prefix}/{name}", expected))

    def delete(self, prefix: str) -> None:
        if self._folder:
            # obstore would leave the folders behind, and the part files of a killed writer.
            remove_folder(self._folder / prefix)
            return
        for batch in obstore.list(self._store, prefix, chunk_size=1000):
            obstore.delete(self._store, [entry["path"] for entry in batch])

    def _sync(self, key: str) -> None:
        """obstore renames but does not fsync, and the database is about to promise that the file exists."""
        if self._folder:
            for path in (Path(key), *Path(key).parents):
                descriptor = os.open(self._folder / path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


def remove_folder(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
