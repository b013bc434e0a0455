from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termloom.jobs import Job


class TermloomError(Exception):
    """`code` is stable; `detail` names the cause and the fix."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail = code, detail


class ConnectionFailed(TermloomError):
    """The server did not answer, even after retries."""


class ApiError(TermloomError):
    """The server refused the request."""

    def __init__(self, status: int, problem: dict[str, Any]) -> None:
        super().__init__(problem["code"], problem["detail"])
        self.status, self.problem = status, problem


class JobFailed(TermloomError):
    """The job failed or was cancelled."""

    def __init__(self, job: "Job") -> None:
        self.job = job
        self.problem = job.error or {"code": "cancelled", "detail": f"The {job.kind} job was cancelled."}
        super().__init__(self.problem["code"], self.problem["detail"])


class JobTimeout(TermloomError, TimeoutError):
    """The job goes on: wait again, or cancel it."""

    def __init__(self, job: "Job", seconds: float) -> None:
        super().__init__(
            "timeout", f"The {job.kind} job {job.id} has not ended after {seconds:g} s. It goes on."
        )
        self.job = job
