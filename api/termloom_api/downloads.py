"""Streams an export as a download."""

from collections.abc import Iterable
from itertools import chain
from urllib.parse import quote

from flask import Response, stream_with_context

# For `blueprint.doc(**DOWNLOAD)`.
DOWNLOAD = {"responses": {"200": {"description": "The file", "content": {"*/*": {"schema": {}}}}}}


def download(chunks: Iterable[bytes], filename: str, media_type: str) -> Response:
    """The first chunk is made before the answer starts, so that an early error still becomes a problem."""
    rest = iter(chunks)
    first = next(rest, b"")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(filename, safe='')}"}
    return Response(stream_with_context(chain([first], rest)), mimetype=media_type, headers=headers)
