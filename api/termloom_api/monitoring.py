"""Gives each request an id, a log line and a place in the metrics."""

import logging
import re
import time

from flask import Response, g, request

from termloom_api.context import backends
from termloom_shared.records.base import new_id

log = logging.getLogger(__name__)


def identify_request() -> None:
    given = request.headers.get("X-Request-Id", "")
    g.request_id = given if re.fullmatch(r"[\w.-]{1,100}", given, re.ASCII) else new_id()
    g.started = time.monotonic()


def record_request(response: Response) -> Response:
    """Neither the query nor the body is logged: they hold users' terms."""
    response.headers["X-Request-Id"] = g.request_id
    if request.blueprint == "health":
        return response
    seconds, status = time.monotonic() - g.started, response.status_code
    # Labels come from the routes, so that requests cannot invent any number of them.
    route = f"{request.method} {request.url_rule}" if request.url_rule else "unknown"
    backends().counters.time("request_seconds", seconds, route=route, status=str(status))
    location = response.headers.get("Location", "")
    fields = {
        "request_id": g.request_id,
        "route": route,
        "status": status,
        "seconds": round(seconds, 4),
        "workspace": g.get("workspace"),
        "key_id": g.get("key_id"),
        "corpus": (request.view_args or {}).get("corpus") if status < 400 else None,
        "job_id": location.removeprefix("/v1/jobs/") if location.startswith("/v1/jobs/") else None,
    }
    log.info("Answered a request", extra={"fields": {name: value for name, value in fields.items() if value}})
    return response
