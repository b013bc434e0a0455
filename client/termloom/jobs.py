import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from termloom.errors import JobFailed, JobTimeout
from termloom.transport import Json, Transport, segment

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]

_LONG_POLL_SECONDS, _PROGRESS_POLL_SECONDS = 30, 0.5
_SHORTEST_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    seconds_left: int | None


class Job:
    """Work that goes on at the server, whatever becomes of this object."""

    def __init__(self, transport: Transport, fields: Json) -> None:
        self._transport = transport
        self._update(fields)

    def __repr__(self) -> str:
        return f"<Job {self.id} {self.kind} {self.state}>"

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")

    def reload(self, wait: float = 0) -> "Job":
        return self._update(self._transport.call("GET", f"/jobs/{self.id}", params={"wait": wait or None}))

    def wait(
        self, timeout: float | None = None, on_progress: Callable[[Progress], None] | None = None
    ) -> Json:
        """The result. Raises JobFailed, or JobTimeout after `timeout` seconds."""
        started = time.monotonic()
        while not self.finished:
            if on_progress:
                on_progress(self.progress)
            asked_at = time.monotonic()
            left = _LONG_POLL_SECONDS if timeout is None else started + timeout - asked_at
            hold = max(0, min(left, _PROGRESS_POLL_SECONDS if on_progress else _LONG_POLL_SECONDS))
            if self.reload(hold).finished:
                break
            if timeout is not None and time.monotonic() >= started + timeout:
                raise JobTimeout(self, timeout)
            # A busy server answers at once instead of holding the request.
            time.sleep(max(0, min(hold, _SHORTEST_POLL_SECONDS) - (time.monotonic() - asked_at)))
        if self.state != "succeeded":
            raise JobFailed(self)
        return self.result or {}

    def cancel(self) -> "Job":
        return self._update(self._transport.call("POST", f"/jobs/{self.id}/cancel"))

    def delete(self) -> None:
        self._transport.call("DELETE", f"/jobs/{self.id}")

    def _update(self, fields: Json) -> "Job":
        self.fields = fields
        self.id: str = fields["id"]
        self.kind: str = fields["kind"]
        self.state: State = fields["state"]
        self.progress = Progress(**{name: fields["progress"][name] for name in Progress.__annotations__})
        self.result: Json | None = fields["result"]
        self.error: Json | None = fields["error"]
        return self


def submit(
    transport: Transport, path: str, body: Mapping[str, Any], method: str = "POST", wait: float = 0
) -> Job:
    """A quick job given a `wait` comes back finished, in one round trip."""
    return Job(transport, transport.call(method, path, body, {"wait": wait or None}))


class Jobs:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def get(self, job_id: str) -> Job:
        return Job(self._transport, self._transport.call("GET", f"/jobs/{segment(job_id)}"))

    def list(
        self, corpus: str | None = None, kind: str | None = None, unfinished: bool = False
    ) -> Iterator[Job]:
        """Newest first."""
        found = self._transport.items("/jobs", {"corpus": corpus, "kind": kind, "unfinished": unfinished})
        return (Job(self._transport, fields) for fields in found)
