"""What the routes of one API process share."""

from contextlib import AbstractContextManager

from flask import current_app
from sqlalchemy.orm import Session

from termloom_api.wakeups import Wakeups
from termloom_shared.backends import Backends

# Threads that long polls leave to other requests.
_RESERVED_THREADS = 32


class Context:
    def __init__(self, backends: Backends) -> None:
        self.backends = backends
        self.wakeups = Wakeups(backends.broker, max(1, backends.settings.api_threads - _RESERVED_THREADS))
        backends.start_chores()


def context() -> Context:
    return current_app.extensions["termloom"]


def backends() -> Backends:
    return context().backends


def reading() -> AbstractContextManager[Session]:
    return backends().database.read()


def writing() -> AbstractContextManager[Session]:
    return backends().database.write()
