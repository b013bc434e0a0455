"""The blueprint that routes are declared on: strict arguments, and answers that are jobs."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar

import flask_smorest
import orjson
from flask import Request, request
from marshmallow import EXCLUDE, RAISE, missing
from webargs.flaskparser import FlaskParser

from termloom_api.jobs import await_job
from termloom_shared.errors import InvalidInput, Malformed
from termloom_shared.schemas.jobs import JobSchema, WaitQuery

View = Callable[..., Any]

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


def refuse_nul_in_url() -> None:
    if "\0" in request.path or b"%00" in request.query_string:
        raise _nul_error()


def _nul_error() -> InvalidInput:
    # No name or term holds one, and PostgreSQL cannot store it.
    return InvalidInput("invalid_request", "The request holds a NUL character. Remove it.")


class _Parser(FlaskParser):
    DEFAULT_UNKNOWN_BY_LOCATION: ClassVar = {"json": RAISE, "query": EXCLUDE}  # type: ignore[misc]

    def load_json(self, req: Request, schema: Any) -> Any:
        """Whatever the content type: `curl -d` sends another, and ignoring the body would ignore settings."""
        body = req.get_data()
        if not body.strip():
            return missing
        if b"\\u0000" in body and _ESCAPED_NUL.search(body):
            raise _nul_error()
        try:
            return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            raise Malformed("malformed_json", f"The body is not valid JSON in UTF-8: {error}.") from error


class Blueprint(flask_smorest.Blueprint):
    ARGUMENTS_PARSER = _Parser()

    def job(self, view: View) -> View:
        """For a view that returns a job's id: adds `?wait=`, the `Location` and the job as the answer."""

        @wraps(view)
        def answer(*args: Any, wait: float, **kwargs: Any) -> Any:
            job = await_job(view(*args, **kwargs), wait)
            status = 200 if job.finished or request.method == "GET" else 202
            return job, status, {"Location": f"/v1/jobs/{job.id}"}

        documented = self.alt_response(
            202, schema=JobSchema, description="The job, not yet ended", success=True
        )
        waiting = self.arguments(WaitQuery, location="query", as_kwargs=True)
        return waiting(documented(self.response(200, JobSchema)(answer)))
