"""Sends files and folders as one streamed multipart body."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from termloom.errors import TermloomError
from termloom.jobs import Job
from termloom.transport import Transport

Source = str | os.PathLike[str]


def upload(
    transport: Transport,
    path: str,
    sources: Iterable[Source],
    params: Mapping[str, Any] | None = None,
    on_sent: Callable[[int, int], None] | None = None,
) -> Job:
    files = [named for source in sources for named in _files(Path(source))]
    boundary, total = uuid.uuid4().hex, sum(file.stat().st_size for _, file in files)

    def body() -> Iterator[bytes]:
        sent = 0
        for name, file in files:
            quoted = name.replace("\\", "\\\\").replace('"', '\\"').replace("\r", " ").replace("\n", " ")
            head = (
                f'--{boundary}\r\nContent-Disposition: form-data; name="files"; filename="{quoted}"\r\n\r\n'
            )
            yield head.encode(errors="replace")
            with file.open("rb") as stream:
                while chunk := stream.read(2**20):
                    yield chunk
                    sent += len(chunk)
                    if on_sent:
                        on_sent(sent, total)
            yield b"\r\n"
        yield f"--{boundary}--\r\n".encode()

    content_type = f"multipart/form-data; boundary={boundary}"
    return Job(
        transport, transport.call("POST", path, params=params, content=body, content_type=content_type)
    )


def _files(source: Path) -> list[tuple[str, Path]]:
    if source.is_file():
        return [(source.name, source)]
    if not source.is_dir():
        raise TermloomError("file_not_found", f"There is no file or folder {source}.")
    folder = source.resolve()
    found = [file for file in sorted(folder.rglob("*")) if file.is_file()]
    return [(file.relative_to(folder.parent).as_posix(), file) for file in found]
