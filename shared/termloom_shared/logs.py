"""Logs as JSON lines on stderr, with the ids of the request and the job at hand."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from termloom_shared.settings import Settings

_context: ContextVar[dict[str, str] | None] = ContextVar("log_context", default=None)
_mask: ContextVar[Callable[[str], str]] = ContextVar("log_mask", default=str)


class JsonFormatter(logging.Formatter):
    """`extra={"fields": {...}}` adds members to the line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _mask.get()(record.getMessage()),
            **(_context.get() or {}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = _mask.get()(self.formatException(record.exc_info))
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


@contextmanager
def masked_logs(mask: Callable[[str], str]) -> Iterator[None]:
    """A library's warning or exception may quote the text that it failed on."""
    token = _mask.set(mask)
    try:
        yield
    finally:
        _mask.reset(token)
