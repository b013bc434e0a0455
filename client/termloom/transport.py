"""HTTP with safe retries: a POST keeps one Idempotency-Key through all its attempts."""

import json
import logging
import random
import ssl
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any
from urllib.parse import quote

import httpx

from termloom.errors import ApiError, ConnectionFailed

Json = dict[str, Any]
Body = Callable[[], Iterable[bytes]]

_RETRIED_STATUSES = (429, 502, 503, 504)
_LONGEST_PAUSE_SECONDS = 30


def segment(name: str) -> str:
    """A name as one step of a path."""
    return quote(name, safe="").replace(".", "%2E") if name.strip(".") == "" else quote(name, safe="")


def given(fields: Mapping[str, Any] | None) -> Json:
    """Without the values that are None, which leaves their defaults to the server."""
    return {name: value for name, value in (fields or {}).items() if value is not None}


def warn_if_stale(answer: Json) -> Json:
    """For the methods that hand on only a part of the answer."""
    if causes := answer.get("stale"):
        logging.getLogger("termloom").warning("This is stale. %s", " ".join(one["detail"] for one in causes))
    return answer


class Transport:
    def __init__(self, url: str, api_key: str, retries: int, timeout: float) -> None:
        self.url, self.retries = url.rstrip("/"), retries
        self._http = httpx.Client(
            base_url=f"{self.url}/v1",
            headers={"Authorization": f"Bearer {api_key.strip()}"} if api_key.strip() else {},
            timeout=httpx.Timeout(timeout, connect=10),
            # Loading certificates is a tenth of a command's start, and plain HTTP needs none.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if self.url.startswith("http://") else True,
            # A proxy from the environment cannot reach this machine's loopback, and must not see the key.
            mounts={f"all://{host}": None for host in ("127.0.0.1", "localhost", "[::1]")},
        )

    def close(self) -> None:
        self._http.close()

    def call(
        self,
        method: str,
        path: str,
        json: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        content: Body | None = None,
        content_type: str = "application/octet-stream",
    ) -> Json:
        """`content` gives the body anew for each attempt."""
        fields = None if json is None else given(json)
        response = self._send(
            method, path, params, fields, content, {"Content-Type": content_type} if content else {}
        )
        return response.json() if response.content else {}

    def items(self, path: str, params: Mapping[str, Any] | None = None) -> Iterator[Json]:
        """Every item of a paged list."""
        cursor = None
        while True:
            page = self.call("GET", path, params={**(params or {}), "cursor": cursor})
            yield from (page if cursor else warn_if_stale(page))["items"]
            if not (cursor := page.get("next")):
                return

    def download(
        self,
        path: str,
        params: Mapping[str, Any] | None = None,
        on_headers: Callable[[Mapping[str, str]], None] | None = None,
    ) -> Iterator[bytes]:
        with closing(self._send("GET", path, params, stream=True)) as response:
            if on_headers:
                on_headers(response.headers)
            try:
                yield from response.iter_bytes()
            except httpx.TransportError as error:
                raise ConnectionFailed(
                    "download_broken", f"The download broke off: {error}. Try again."
                ) from error

    def lines(self, path: str, params: Mapping[str, Any] | None = None) -> Iterator[Json]:
        """The rows of a JSON Lines download."""
        rest = b""
        for chunk in self.download(path, params):
            *whole, rest = (rest + chunk).split(b"\n")
            yield from map(json.loads, whole)

    def _send(
        self,
        method: str,
        path: str,
        params: Mapping[str, Any] | None,
        fields: Json | None = None,
        content: Body | None = None,
        headers: Mapping[str, str] | None = None,
        stream: bool = False,
    ) -> httpx.Response:
        headers = {**(headers or {}), **({"Idempotency-Key": uuid.uuid4().hex} if method == "POST" else {})}
        attempt = 0
        while True:
            last, asked_pause = attempt == self.retries, ""
            request = self._http.build_request(
                method,
                path,
                params=given(params),
                json=fields,
                content=content and content(),
                headers=headers,
            )
            try:
                response = self._http.send(request, stream=stream)
                if response.is_success:
                    return response
                response.read()
                problem = _problem(response)
                if self.retries and problem["code"] == "refreshing":
                    attempt -= 1  # It is waited for as a job is, however long that takes.
                elif last or response.status_code not in _RETRIED_STATUSES:
                    raise ApiError(response.status_code, problem)
                asked_pause = response.headers.get("Retry-After", "")
            except httpx.TransportError as error:
                if last or isinstance(error, httpx.UnsupportedProtocol):
                    detail = (
                        f"No answer from {self.url} ({error}). Check the address, and that the server runs."
                    )
                    raise ConnectionFailed("unreachable", detail) from error
            pause = int(asked_pause) if asked_pause.isdecimal() else 0.25 * 2**attempt
            time.sleep(min(pause, _LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.25))
            attempt += 1


def _problem(response: httpx.Response) -> Json:
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        return response.json()
    status = f"{response.status_code} {response.reason_phrase}"
    detail = f"{response.url.host} answered {status}. Is it a Termloom server?"
    return {"status": response.status_code, "code": "unexpected_answer", "detail": detail}
