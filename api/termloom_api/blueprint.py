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

from termloom_api.context import backends
from termloom_api.jobs import await_job
from termloom_shared.errors import InvalidInput, LimitExceeded, Malformed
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
            value = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            raise Malformed("malformed_json", f"The body is not valid JSON in UTF-8: {error}.") from error
        _refuse_if_oversized(value)
        return value


def _refuse_if_oversized(value: Any) -> None:
    """Ahead of the schemas, which would first go through every item."""
    settings, level = backends().settings, [value]
    for _ in range(settings.max_json_depth):
        containers = [item for item in level if type(item) in (dict, list)]
        if any(len(container) > settings.max_list_items for container in containers):
            raise LimitExceeded(
                "list_too_long",
                f"A list holds up to {settings.max_list_items} items. Send several requests, "
                "or raise TERMLOOM_MAX_LIST_ITEMS.",
            )
        if not containers:
            return
        level = [item for inner in containers for item in (inner.values() if type(inner) is dict else inner)]
    if any(type(item) in (dict, list) for item in level):
        raise LimitExceeded(
            "json_too_deep",
            f"The body is nested more than {settings.max_json_depth} deep. Flatten it, "
            "or raise TERMLOOM_MAX_JSON_DEPTH.",
        )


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
