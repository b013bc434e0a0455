"""What the routes of one API process share."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from flask import current_app, g, request
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from termloom_api.wakeups import Wakeups
from termloom_shared.backends import Backends
from termloom_shared.records.corpora import CorpusRecord

# Threads that long polls leave to other requests.
_RESERVED_THREADS = 32
_CORPUS_ID = select(CorpusRecord.id).where(
    CorpusRecord.workspace == bindparam("workspace"), CorpusRecord.name == bindparam("name")
)

Related = Callable[[Session, str], Iterable[str]]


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


def writing(
    *scopes: str, corpus: str | None = None, related: Related | None = None
) -> AbstractContextManager[Session]:
    """Holds the corpus of that name, by default the path's, or else the `scopes`, or else everything.

    `related` takes the corpus's id, and gives those of all the corpora to hold.
    """
    database, name = backends().database, corpus or (request.view_args or {}).get("corpus")
    if not (name or scopes):
        return database.write()
    if key := request.headers.get("Idempotency-Key"):  # Requests to two corpora may bring the same.
        scopes += (f"request:{g.workspace}:{key}",)
    if name is None:
        return database.write(*scopes)

    def corpus_ids(session: Session) -> Iterable[str]:
        found = session.connection().scalar(_CORPUS_ID, {"workspace": g.workspace, "name": name})
        return () if found is None else related(session, found) if related else [found]

    # Whoever creates or deletes a corpus holds its name, so the id stays the right one.
    return database.write(*scopes, f"name:{g.workspace}:{name}", then=corpus_ids)
