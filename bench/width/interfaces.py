"""One piece of work as HTTP, the client and the command line ask for it, and how each is run."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from termloom import Job, TermloomError

_WAIT = {"wait": 60}


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # May hold {fields} of the previous request's result.
    body: dict | Path | None = None
    query: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Calls:
    http: Sequence[Request]
    client: Callable[[], object]  # A job that it gives is awaited, and an iterator is used up.
    cli: Sequence[object]


class Interfaces:
    def __init__(self, url: str, key: str) -> None:
        headers = {"Authorization": f"Bearer {key}"}
        self._http = httpx.Client(base_url=f"{url}/v1", headers=headers, timeout=600, trust_env=False)
        self._environment = {**os.environ, "TERMLOOM_URL": url, "TERMLOOM_API_KEY": key}

    def http(self, calls: Calls) -> None:
        result: dict = {}
        for request in calls.http:
            path, body, query = request.path.format(**result), request.body, request.query
            if request.method == "GET":
                self._send("GET", path, params=query)
            elif isinstance(body, Path):
                query = {**query, **_WAIT, "filename": body.name}
                result = self._result(
                    self._send(request.method, path, params=query, content=body.read_bytes())
                )
            else:
                result = self._result(self._send(request.method, path, params=query | _WAIT, json=body))

    def client(self, calls: Calls) -> None:
        answer = calls.client()
        if isinstance(answer, Job):
            answer.wait()
        elif isinstance(answer, Iterator):
            for _ in answer:
                pass

    def cli(self, calls: Calls) -> None:
        command = [sys.executable, "-m", "termloom", *map(str, calls.cli)]
        ended = subprocess.run(command, env=self._environment, capture_output=True)
        if ended.returncode:
            raise TermloomError("command_failed", ended.stderr.decode())

    def _send(self, method: str, path: str, **request: object) -> httpx.Response:
        response = self._http.request(method, path, **request)
        if not response.is_success:
            raise TermloomError("request_failed", response.text)
        return response

    def _result(self, response: httpx.Response) -> dict:
        job = response.json()
        while job["state"] in ("queued", "running"):
            job = self._send("GET", f"/jobs/{job['id']}", params=_WAIT).json()
        if job["state"] != "succeeded":
            raise TermloomError("job_failed", str(job["error"]))
        return job["result"]
