"""Errors that users see. Each has a stable code and a detail that names the cause and the fix."""

from typing import Any


class DomainError(Exception):
    status = 500

    def __init__(self, code: str, detail: str, **extra: Any) -> None:
        super().__init__(detail)
        self.code, self.detail, self.extra = code, detail, extra

    def as_problem(self) -> dict[str, Any]:
        return {"status": self.status, "code": self.code, "detail": self.detail, **self.extra}


class Malformed(DomainError):
    status = 400


class Unauthorized(DomainError):
    status = 401


class Forbidden(DomainError):
    status = 403


class NotFound(DomainError):
    status = 404


class Conflict(DomainError):
    """The request is well formed, but something else has to happen first."""

    status = 409


class LimitExceeded(DomainError):
    status = 413


class InvalidInput(DomainError):
    status = 422


class TooManyRequests(DomainError):
    status = 429


class Unavailable(DomainError):
    """Something that Termloom needs, such as a model or an extra, cannot be had."""

    status = 503
