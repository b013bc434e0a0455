"""Runs the API on gunicorn: `python -m termloom_api --bind HOST:PORT`."""

import argparse
import gc
import logging
from typing import Any

import gunicorn.util
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from termloom_api.app import create_app, route_modules
from termloom_api.problems import refuse_malformed
from termloom_shared.logs import configure_logging
from termloom_shared.revisions import await_database
from termloom_shared.settings import Settings

_DRAINED_BYTES = 2**16


class _JsonLogger(Logger):
    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True


def _close_after_large_body(worker: Any, request: Any) -> None:
    """gunicorn drops a connection whose large body was refused unread. This way it tells the client so."""
    headers = dict(request.headers)
    if "TRANSFER-ENCODING" in headers or int(headers.get("CONTENT-LENGTH", 0)) >= _DRAINED_BYTES:
        request.force_close()


class Server(BaseApplication):
    def __init__(self, address: str) -> None:
        self._address = address
        super().__init__()

    def load_config(self) -> None:
        settings = Settings()  # type: ignore[call-arg]
        await_database(settings.database_url)
        options = {
            "bind": self._address,
            "workers": settings.api_processes,
            "worker_class": "gthread",
            "threads": settings.api_threads,
            "pre_request": _close_after_large_body,
            "keepalive": 75,
            "timeout": 120,
            "graceful_timeout": 5,
            "logger_class": _JsonLogger,
            "limit_request_line": 8190,
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return create_app()  # After the fork, which obstore's connections do not survive.


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m termloom_api")
    parser.add_argument("--bind", default="127.0.0.1:8642")
    address = parser.parse_args().bind
    configure_logging()
    gunicorn.util.write_error = refuse_malformed
    route_modules()
    gc.freeze()  # The processes then share the memory of what is imported.
    Server(address).run()


if __name__ == "__main__":
    main()
