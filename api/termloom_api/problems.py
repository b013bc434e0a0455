"""Turns every error into an RFC 9457 problem."""

import json
import logging
import socket
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import gunicorn.util
from flask import Response, g, jsonify, request
from flask_smorest import Api
from sqlalchemy.exc import NoResultFound
from werkzeug.exceptions import HTTPException

from termloom_shared.errors import DomainError, InvalidInput, Unavailable
from termloom_shared.logs import log_context
from termloom_shared.outages import is_outage
from termloom_shared.plain import Json
from termloom_shared.schemas.common import Problem

MEDIA_TYPE = "application/problem+json"
_SHOWN_FAULTS = 5

log = logging.getLogger(__name__)


class ProblemApi(Api):
    ERROR_SCHEMA = Problem

    def _register_responses(self) -> None:
        self.DEFAULT_RESPONSE_CONTENT_TYPE = MEDIA_TYPE
        super()._register_responses()
        del self.DEFAULT_RESPONSE_CONTENT_TYPE

    def _register_error_handlers(self) -> None:
        self._app.register_error_handler(Exception, _answer)


def _answer(error: Exception) -> Response:
    problem = _describe(error)
    response = jsonify({"title": HTTPStatus(problem["status"]).phrase, **problem})
    response.status_code, response.mimetype = problem["status"], MEDIA_TYPE
    if isinstance(error, HTTPException):
        response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    if problem["status"] == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if "retry_after" in problem:
        response.headers["Retry-After"] = str(problem["retry_after"])
    return response


def refuse_malformed(client: socket.socket, status: int, title: str, cause: str) -> None:
    """In place of gunicorn's HTML page, for a request that never reaches the app."""
    code, advice = ("url_too_long", "Shorten the query.") if status == 414 else ("malformed_request", "")
    body = json.dumps(
        {"title": title, "status": status, "code": code, "detail": f"{cause}. {advice}".strip()}
    )
    head = f"Connection: close\r\nContent-Type: {MEDIA_TYPE}\r\nContent-Length: {len(body)}"
    gunicorn.util.write_nonblock(client, f"HTTP/1.1 {status} {title}\r\n{head}\r\n\r\n{body}".encode())


def _describe(error: Exception) -> Json:
    if isinstance(error, DomainError):
        return error.as_problem()
    if isinstance(error, HTTPException):
        return _describe_http(error)
    with log_context(request_id=g.request_id):
        if is_outage(error):
            log.warning("A request met an outage: %s", error)
            detail = "The database or the object store is unreachable or full. Send the request again."
            return Unavailable("storage_unavailable", detail, retry_after=1).as_problem()
        if isinstance(error, NoResultFound):
            log.warning("A request lost a race with a change or with cleanup", exc_info=error)
            detail = "What the request was reading has just been replaced. Send it again."
            return Unavailable("changed_meanwhile", detail, retry_after=0).as_problem()
        log.error("A request failed", exc_info=error)
    detail = f"The server met an unexpected error. Its log has it under request {g.request_id}."
    return DomainError("internal_error", detail).as_problem()


def _describe_http(error: HTTPException) -> Json:
    status = HTTPStatus(error.code or 500)
    data: Json = getattr(error, "data", {})
    if messages := data.get("messages") or data.get("errors"):
        faults = [fault for by_field in messages.values() for fault in _faults(by_field, [])]
        return InvalidInput("invalid_request", " ".join(faults[:_SHOWN_FAULTS])).as_problem()
    details = {
        HTTPStatus.NOT_FOUND: f"There is no route {request.path}. /v1/docs lists them.",
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE: (
            f"The body is over the limit of {request.max_content_length:,} bytes. Send it in parts, "
            "or raise TERMLOOM_MAX_UPLOAD_BYTES for files or TERMLOOM_MAX_JSON_BYTES for JSON."
        ),
    }
    code = "too_large" if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE else status.name.lower()
    return {"status": status.value, "code": code, "detail": details.get(status, error.description)}


def _faults(messages: Any, path: list[str]) -> Iterator[str]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            yield from _faults(inner, path if key == "_schema" else [*path, str(key)])
    else:
        yield f"{'.'.join(path) or 'body'}: {' '.join(map(str, messages))}"
