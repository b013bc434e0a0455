"""Logs as JSON lines on stderr, with the ids of the request and the job at hand."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from termloom_shared.settings import Settings

_context: ContextVar[dict[str, str] | None] = ContextVar("log_context", default=None)


class JsonFormatter(logging.Formatter):
    """`extra={"fields": {...}}` adds members to the line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **(_context.get() or {}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("gensim").setLevel(logging.ERROR)  # Its warnings quote the words of uploaded files.
    level = Settings().log_level.upper()  # type: ignore[call-arg]
    for package in ("termloom_api", "termloom_shared", "termloom_worker"):
        logging.getLogger(package).setLevel(level)


@contextmanager
def log_context(**ids: str | None) -> Iterator[None]:
    token = _context.set({name: value for name, value in ids.items() if value})
    try:
        yield
    finally:
        _context.reset(token)
