"""Streams a request's files into the object store, whatever their number and size."""

import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import orjson
from flask import request
from sqlalchemy.orm import Session
from werkzeug.sansio.multipart import Data, Epilogue, Field, File, MultipartDecoder, NeedData

from termloom_api.context import backends, writing
from termloom_api.finding import find_corpus
from termloom_api.idempotency import is_repetition, once
from termloom_api.jobs import refuse_if_backlogged, submit
from termloom_shared.errors import InvalidInput, LimitExceeded, Malformed
from termloom_shared.ledger.ledger import Order
from termloom_shared.plain import digest
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import BATCH
from termloom_shared.schemas.uploads import MAX_FILENAME_LENGTH
from termloom_shared.storage.store import CHUNK_BYTES
from termloom_shared.storage.uploads import UPLOAD_DATA, UPLOAD_INDEX

# Seconds of silence, seconds between probes, and probes.
_KEEPALIVE = {"TCP_KEEPIDLE": 20, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 5}
_BINARY = {"type": "string", "format": "binary"}
# For `blueprint.doc(**FILE_BODY)`.
FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {
                "schema": {"type": "object", "properties": {"files": {"type": "array", "items": _BINARY}}}
            },
        },
    }
}


def submit_upload(
    corpus_name: str,
    filename: str | None,
    order: Callable[[Session, CorpusRecord, str], Order],
    content: bytes | None = None,
) -> str:
    """Stores the body, then submits `order(session, corpus, artifact id)`. The files go when the job ends."""
    store, uploads = backends().store, backends().uploads
    request.max_content_length = backends().settings.max_upload_bytes
    index: list[list[Any]] = []
    chunks = _multipart(index) if request.mimetype == "multipart/form-data" else _whole_body(index, filename)
    if content is not None:  # In place of the request's body.
        index, chunks = [[filename, len(content)]], iter([content])
    with writing() as session:
        corpus_id = find_corpus(session, corpus_name).id
        if not is_repetition(session):
            refuse_if_backlogged(session, BATCH)  # Before the body has been sent for nothing.
        prefix = uploads.reserve(session, corpus_id)
    with uploads.receiving(prefix):
        files = {UPLOAD_DATA: store.put(f"{prefix}/{UPLOAD_DATA}", chunks)}
        files[UPLOAD_INDEX] = store.put(f"{prefix}/{UPLOAD_INDEX}", [orjson.dumps(index)])
        with writing() as session:
            corpus = find_corpus(session, corpus_name)

            def create() -> str:
                artifact = uploads.publish(session, corpus.id, prefix, files)
                artifact.job_id = submit(session, corpus, order(session, corpus, artifact.id))
                return artifact.job_id

            return once(session, create, digest(files))


def _notice_a_vanished_client() -> None:
    """One that loses its power or network closes nothing, and its request would wait for ever."""
    if connection := request.environ.get("gunicorn.socket"):
        with suppress(OSError, AttributeError):  # Not every socket and system has these.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in _KEEPALIVE.items():
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)


def _body() -> Iterator[bytes]:
    _notice_a_vanished_client()
    received = 0
    try:
        while chunk := request.stream.read(CHUNK_BYTES):
            received += len(chunk)
            yield chunk
    except OSError as error:
        raise _cut_short() from error
    if received < (request.content_length or 0):
        raise _cut_short()


def _cut_short() -> Malformed:
    return Malformed("incomplete_upload", "The upload broke off, and nothing of it was kept. Send it again.")


def _whole_body(index: list[list[Any]], filename: str | None) -> Iterator[bytes]:
    if not filename:
        raise InvalidInput(
            "missing_filename", "Add ?filename=NAME, or send the files as multipart/form-data."
        )
    index.append([filename, 0])
    for chunk in _body():
        index[0][1] += len(chunk)
        yield chunk


def _multipart(index: list[list[Any]]) -> Iterator[bytes]:
    limit = backends().settings.max_upload_files
    for event in _multipart_events():
        if isinstance(event, Field):
            detail = f"The part {event.name!r} has no filename. Send only files, and options in the query."
            raise InvalidInput("invalid_request", detail)
        if isinstance(event, File):
            if len(index) >= limit:
                raise LimitExceeded("too_many_files", f"An upload holds up to {limit} files. Send several.")
            if not 0 < len(event.filename) <= MAX_FILENAME_LENGTH or "\0" in event.filename:
                raise InvalidInput(
                    "invalid_request", f"Give each file a name of 1 to {MAX_FILENAME_LENGTH} characters."
                )
            index.append([event.filename, 0])
        elif isinstance(event, Data):
            index[-1][1] += len(event.data)
            yield event.data


def _multipart_events() -> Iterator[Any]:
    decoder = MultipartDecoder(request.mimetype_params.get("boundary", "").encode(), 4 * CHUNK_BYTES)
    body = _body()
    try:
        while not isinstance(event := decoder.next_event(), Epilogue):
            if not isinstance(event, NeedData):
                yield event
            elif decoder.complete:
                raise _cut_short()
            else:
                decoder.receive_data(next(body, None))
    except ValueError as error:
        raise Malformed("malformed_multipart", f"The multipart body cannot be read: {error}.") from error
