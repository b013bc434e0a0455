"""S3 prefixes that the operator lets users read documents from."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import obstore
from obstore.store import S3Store

from termloom_shared.errors import Forbidden, InvalidInput, LimitExceeded, Unavailable
from termloom_shared.settings import Settings

_RETRIES: Any = {"max_retries": 5, "retry_timeout": timedelta(seconds=30)}
_PIECE_BYTES = 2**23  # So that no request outlasts its timeout.


def _within(url: str, prefix: str) -> bool:
    return f"{url}/".startswith(f"{prefix.rstrip('/')}/")


class AllowedSource:
    """One object, or all under a prefix. Making one checks the address and sends no request."""

    def __init__(self, url: str, workspace: str, settings: Settings) -> None:
        scheme, _, path = url.partition("://")
        self._bucket, *steps = path.removesuffix("/").split("/")
        if scheme != "s3" or not path.isprintable() or {"", ".", ".."} & {self._bucket, *steps}:
            raise InvalidInput(
                "invalid_source", "The server reads only s3://BUCKET/PREFIX. Send other URLs with the client."
            )
        allowed = [prefix.strip() for prefix in settings.allowed_sources.split(",") if prefix.strip()]
        if not any(_within(url, prefix.replace("{workspace}", workspace)) for prefix in allowed):
            raise Forbidden(
                "source_not_allowed",
                f"{url} is outside the prefixes that this server may read. Its operator can add one to "
                "TERMLOOM_ALLOWED_SOURCES.",
            )
        self._url, self._key, self._settings = url, "/".join(steps), settings

    def objects(self) -> list[tuple[str, int]]:
        """Keys and sizes. Termloom's own store is never among them: it holds every workspace's data."""
        found = []
        with self._bucket_store() as store:
            for batch in obstore.list(store, self._key or None, chunk_size=1000):
                found += [(entry["path"], entry["size"]) for entry in batch if entry["size"]]
                self._check_size(found)
            if not found and self._key:
                found = [(self._key, obstore.head(store, self._key)["size"])]
        self._check_size(found)
        own = self._settings.store_url
        return [(key, size) for key, size in found if not _within(f"s3://{self._bucket}/{key}", own)]

    def download(self, key: str, size: int, path: Path) -> Iterator[int]:
        """Gives the bytes so far as it goes."""
        with self._bucket_store() as store, path.open("wb") as file:
            for start in range(0, size, _PIECE_BYTES):
                file.write(obstore.get_range(store, key, start=start, end=min(start + _PIECE_BYTES, size)))
                yield file.tell()

    def _check_size(self, found: list[tuple[str, int]]) -> None:
        files, size = self._settings.max_upload_files, self._settings.max_upload_bytes
        if len(found) > files or sum(entry[1] for entry in found) > size:
            raise LimitExceeded(
                "too_large", f"{self._url} holds over {files:,} files or {size:,} bytes. Fetch it in parts."
            )

    @cached_property
    def _store(self) -> S3Store:
        return S3Store(self._bucket, retry_config=_RETRIES)

    @contextmanager
    def _bucket_store(self) -> Iterator[S3Store]:
        try:
            yield self._store
        except FileNotFoundError as error:
            raise InvalidInput("source_not_found", f"Nothing is stored at {self._url}.") from error
        except obstore.exceptions.BaseError as error:
            raise Unavailable(
                "source_unreadable",
                f"{self._url} could not be read ({type(error).__name__}). Check that the bucket exists and "
                "that the workers' credentials may list and read it.",
            ) from error
