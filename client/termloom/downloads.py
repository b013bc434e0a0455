"""Streams a URL, and carries on where a broken connection left off."""

import time
from collections.abc import Iterator
from contextlib import closing
from email.message import Message
from functools import cache
from importlib import metadata
from pathlib import PurePosixPath
from typing import NamedTuple

import httpx

from termloom.errors import TermloomError

_ATTEMPTS = 4
_PASSING_STATUSES = (429, 500, 502, 503, 504)
_SUFFIXES = {
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/markdown": ".md",
    "text/html": ".html",
}


class Opened(NamedTuple):
    size: int  # 0 if unknown.
    chunks: Iterator[bytes]
    suffix: str = ""  # What the file's name should end with, if its sender says.


@cache
def _http() -> httpx.Client:
    """Apart from the server's connection, so that the API key goes nowhere else."""
    return httpx.Client(
        headers={"User-Agent": f"termloom/{metadata.version('termloom')}", "Accept-Encoding": "identity"},
        follow_redirects=True,
        timeout=httpx.Timeout(60, connect=15),
        mounts={f"all://{host}": None for host in ("127.0.0.1", "localhost", "[::1]")},
    )


def start(url: str) -> Opened:
    response = _get(url, {})
    length = response.headers.get("Content-Length", "")
    return Opened(int(length) if length.isdecimal() else 0, _chunks(url, response), _suffix(response))


def _suffix(response: httpx.Response) -> str:
    """For the formats that only a name gives away."""
    header = Message()
    for name in ("Content-Type", "Content-Disposition"):
        header[name] = response.headers.get(name, "")
    named = PurePosixPath(header.get_filename() or response.url.path).suffix.lower()
    return named if named in _SUFFIXES.values() else _SUFFIXES.get(header.get_content_type(), "")


def version(url: str) -> str | None:
    try:
        response = _http().head(url)
    except (httpx.HTTPError, httpx.InvalidURL):
        return None
    return _validator(response) if response.is_success else None


def _validator(response: httpx.Response) -> str | None:
    return response.headers.get("ETag") or response.headers.get("Last-Modified")


def _chunks(url: str, response: httpx.Response) -> Iterator[bytes]:
    validator = None if "Content-Encoding" in response.headers else _validator(response)
    received = fruitless = 0
    while True:
        try:
            with closing(response):
                for chunk in response.iter_bytes():
                    received, fruitless = received + len(chunk), 0
                    yield chunk
            return
        except httpx.HTTPError as error:
            fruitless += 1
            if validator and fruitless < _ATTEMPTS:
                response = _get(url, {"Range": f"bytes={received}-", "If-Range": validator})
                if response.headers.get("Content-Range", "").startswith(f"bytes {received}-"):
                    continue
                response.close()
            raise _failed(url, f"it broke off after {received:,} bytes") from error


def _get(url: str, headers: dict[str, str]) -> httpx.Response:
    for attempt in range(_ATTEMPTS):
        time.sleep(0.25 * (2**attempt - 1))
        try:
            response = _http().send(_http().build_request("GET", url, headers=headers), stream=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            continue
        if response.is_success:
            return response
        response.close()
        cause = f"{response.status_code} {response.reason_phrase}"
        if response.status_code in (404, 410):
            raise _failed(url, cause, "download_not_found")
        if response.status_code not in _PASSING_STATUSES:
            break
    raise _failed(url, cause)


def _failed(url: str, cause: str, code: str = "download_failed") -> TermloomError:
    scheme, _, rest = url.partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    shown = f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"
    return TermloomError(
        code, f"{shown} could not be downloaded ({cause}). Check the address and the network."
    )
