"""The blueprint that routes are declared on: strict arguments, and answers that are jobs."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ClassVar

import flask_smorest
from flask import Request, current_app, request
from flask_smorest.utils import resolve_schema_instance
from marshmallow import EXCLUDE, RAISE, missing
from webargs.flaskparser import FlaskParser

from termloom_api.bodies import nul_error, parse_body
from termloom_api.context import backends
from termloom_api.job_answers import shown_job
from termloom_api.jobs import await_job
from termloom_shared.errors import InvalidInput
from termloom_shared.schemas.jobs import JobSchema, WaitQuery

View = Callable[..., Any]


def refuse_nul_in_url() -> None:
    if "\0" in request.path or b"%00" in request.query_string:
        raise nul_error()


def refuse_unknown_parameters() -> None:
    """A misspelt mask or filter must not be passed over. A view's schemas each see only their own fields."""
    known = _parameters_of(current_app.view_functions.get(request.endpoint or "")) if request.args else None
    if known is not None and (unknown := sorted(request.args.keys() - known - {"wait"})):
        advice = f"It takes: {', '.join(sorted(known))}." if known else "It takes none."
        raise InvalidInput(
            "invalid_request", f"This call has no query parameter {unknown[0][:100]!r}. {advice}"
        )


@cache
def _parameters_of(view: View | None) -> set[str] | None:
    """None for what is not part of the API."""
    if not hasattr(view, "_apidoc"):
        return None
    arguments = getattr(view, "_apidoc", {}).get("arguments", {}).get("parameters", ())
    schemas = [resolve_schema_instance(one["schema"]) for one in arguments if one["in"] == "query"]
    return {field.data_key or name for schema in schemas for name, field in schema.load_fields.items()}


class _Parser(FlaskParser):
    DEFAULT_UNKNOWN_BY_LOCATION: ClassVar = {"json": RAISE, "query": EXCLUDE}  # type: ignore[misc]

    def load_json(self, req: Request, schema: Any) -> Any:
        """Whatever the content type: `curl -d` sends another, and ignoring the body would ignore settings."""
        body = req.get_data()
        return parse_body(body, backends().settings) if body.strip() else missing


class Blueprint(flask_smorest.Blueprint):
    ARGUMENTS_PARSER = _Parser()

    def job(self, view: View) -> View:
        """For a view that returns a job's id: adds `?wait=`, the `Location` and the job as the answer."""

        @wraps(view)
        def answer(*args: Any, wait: float, **kwargs: Any) -> Any:
            job = shown_job(await_job(view(*args, **kwargs), wait))
            status = 200 if job.finished or request.method == "GET" else 202
            return job, status, {"Location": f"/v1/jobs/{job.id}"}

        documented = self.alt_response(
            202, schema=JobSchema, description="The job, not yet ended", success=True
        )
        waiting = self.arguments(WaitQuery, location="query", as_kwargs=True)
        return waiting(documented(self.response(200, JobSchema)(answer)))
