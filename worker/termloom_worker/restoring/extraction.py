"""Unpacks an archive into a folder, within the limits on uploads."""

import re
import shutil
import tarfile
from pathlib import Path
from typing import IO, Any

import orjson
from backports import zstd

from termloom_shared.archives.layout import HEADER
from termloom_shared.errors import Conflict, LimitExceeded
from termloom_shared.plain import FORMAT_VERSION, Json, Progress
from termloom_shared.revisions import REVISIONS
from termloom_shared.settings import GIB, MIB, Settings
from termloom_shared.storage.store import CHUNK_BYTES
from termloom_worker.restoring import invalid

_NAME = re.compile(r"tables/\w{1,100}\.jsonl|artifacts/[0-9a-f]{32}(/\w[\w.-]{0,99}){1,8}", re.ASCII)
_LARGEST_HEADER = 32 * MIB


class _SmallReads:
    """tarfile reads an extended header whole, however long it claims to be."""

    def __init__(self, file: zstd.ZstdFile) -> None:
        self._file, self.seek, self.tell = file, file.seek, file.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LARGEST_HEADER:
            raise invalid("a header is too long")
        return self._file.read(size)


def extract(path: Path, folder: Path, settings: Settings, progress: Progress) -> Json:
    """Gives the archive's header."""
    size = path.stat().st_size
    room = min(settings.max_expanded_bytes, max(GIB, size * settings.max_expansion_ratio))
    try:
        with path.open("rb") as file, zstd.open(file) as content:
            reader: Any = _SmallReads(content)
            with tarfile.open(fileobj=reader, mode="r:") as archive:
                header = _read_header(archive)
                for count, member in enumerate(iter(archive.next, None)):
                    if member.offset_data + member.size > room or count >= settings.max_upload_files:
                        raise _too_large(room, settings)
                    _write(archive, member, folder)
                    progress(file.tell(), size)
            if len(content.read(CHUNK_BYTES)) == CHUNK_BYTES:  # The checksum is compared at the end.
                raise invalid("it goes on after its end")
    except (zstd.ZstdError, tarfile.TarError, EOFError, ValueError, RecursionError) as error:
        raise invalid(str(error)) from error
    return header


def _too_large(room: int, settings: Settings) -> LimitExceeded:
    return LimitExceeded(
        "archive_too_large",
        f"The archive unpacks to over {room:,} bytes or {settings.max_upload_files:,} files. "
        "Raise TERMLOOM_MAX_EXPANDED_BYTES, TERMLOOM_MAX_EXPANSION_RATIO or TERMLOOM_MAX_UPLOAD_FILES.",
    )


def _read_header(archive: tarfile.TarFile) -> Json:
    member = archive.next()
    if member is None or member.name != HEADER or member.size > _LARGEST_HEADER:
        raise invalid(f"it does not start with {HEADER}")
    header = orjson.loads(_open(archive, member).read())
    match header:
        case {"format": int(format), "revision": str(revision)} if (
            format > FORMAT_VERSION or revision not in REVISIONS
        ):
            raise Conflict(
                "newer_format", "A newer release of Termloom wrote the archive. Upgrade this server."
            )
        case {"format": int(), "revision": str(), "corpus": dict(), "training": dict() | None}:
            return header
    raise invalid(f"{HEADER} is incomplete")


def _write(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    if not _NAME.fullmatch(member.name):
        raise invalid(f"it holds {member.name[:200]!r}")
    try:
        (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / member.name).open("xb") as file:
            shutil.copyfileobj(_open(archive, member), file, CHUNK_BYTES)
    except (FileExistsError, NotADirectoryError) as error:
        raise invalid(f"it holds {member.name} twice") from error


def _open(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    if not member.isfile() or member.issparse() or not (content := archive.extractfile(member)):
        raise invalid(f"{member.name} is not a plain file")
    return content
