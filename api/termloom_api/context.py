"""What the routes of one API process share."""

import logging
import threading
import time
from contextlib import AbstractContextManager

from flask import current_app
from sqlalchemy.orm import Session

from termloom_api.wakeups import Wakeups
from termloom_shared.backends import Backends

_SWEEP_SECONDS = 30
# Threads that long polls leave to other requests.
_RESERVED_THREADS = 32

log = logging.getLogger(__name__)


class Context:
    def __init__(self, backends: Backends) -> None:
        self.backends = backends
        self.wakeups = Wakeups(backends.broker, max(1, backends.settings.api_threads - _RESERVED_THREADS))
        threading.Thread(target=self._sweep_cache, name="cache-sweeper", daemon=True).start()

    def _sweep_cache(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            try:
                self.backends.sweep_cache()
            except Exception as error:
                log.warning("The cache could not be swept: %s", error)


def context() -> Context:
    return current_app.extensions["termloom"]


def backends() -> Backends:
    return context().backends


def reading() -> AbstractContextManager[Session]:
    return backends().database.read()


def writing() -> AbstractContextManager[Session]:
    return backends().database.write()
