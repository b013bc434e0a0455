"""Errors that users see. Each has a stable code and a detail that names the cause and the fix."""

from typing import Any


class TermloomError(Exception):
    status = 500

    def __init__(self, code: str, detail: str, **extra: Any) -> None:
        super().__init__(detail)
        self.code, self.detail, self.extra = code, detail, extra

    def as_problem(self) -> dict[str, Any]:
        return {"status": self.status, "code": self.code, "detail": self.detail, **self.extra}


class Malformed(TermloomError):
    status = 400


class Unauthorized(TermloomError):
    status = 401


class Forbidden(TermloomError):
    status = 403


class NotFound(TermloomError):
    status = 404


class Conflict(TermloomError):
    """The request is well formed, but something else has to happen first."""

    status = 409


class LimitExceeded(TermloomError):
    status = 413


class InvalidInput(TermloomError):
    status = 422


class TooManyRequests(TermloomError):
    status = 429


class Unavailable(TermloomError):
    """Something that Termloom needs, such as a model or an extra, cannot be had."""

    status = 503
