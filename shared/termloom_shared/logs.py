"""Logs as JSON lines on stderr, with the ids of the request and the job at hand."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_context: ContextVar[dict[str, str] | None] = ContextVar("log_context", default=None)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **(_context.get() or {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("termloom_api", "termloom_shared", "termloom_worker"):
        logging.getLogger(package).setLevel(logging.INFO)


@contextmanager
def log_context(**ids: str | None) -> Iterator[None]:
    token = _context.set({name: value for name, value in ids.items() if value})
    try:
        yield
    finally:
        _context.reset(token)
