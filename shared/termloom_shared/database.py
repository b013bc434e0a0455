"""Transactions on SQLite or PostgreSQL.

Write transactions take turns on both, so one that reads before it writes needs no locks of its own.
Keep them short.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from sqlalchemy import create_engine, event, exc, make_url, text
from sqlalchemy.orm import Session

import termloom_shared.records  # noqa: F401

DATABASE_OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)

_TAKE_TURN = text("SELECT extract(epoch FROM clock_timestamp())::float FROM pg_advisory_xact_lock(8642)")
_POSTGRES_OPTIONS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 20_000,
    # A frozen process must not keep the turn.
    "options": "-c idle_in_transaction_session_timeout=10s",
}


class Database:
    def __init__(self, url: str) -> None:
        self.is_sqlite = make_url(url).get_backend_name() == "sqlite"
        self.engine = create_engine(
            url,
            connect_args={"timeout": 30} if self.is_sqlite else _POSTGRES_OPTIONS,
            pool_pre_ping=not self.is_sqlite,
            pool_size=8,
            max_overflow=8,
            hide_parameters=True,
            json_serializer=_dump_json,
            json_deserializer=orjson.loads,
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Records stay readable after the block."""
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
                session.info["now"] = time.time()
            else:
                session.info["now"] = session.scalar(_TAKE_TURN)
            yield session
            session.commit()
        for action in session.info.get("after_commit", ()):
            action()


def now(session: Session) -> float:
    """The database's clock at the start of this write transaction: hosts' clocks may differ."""
    return session.info["now"]


def after_commit(session: Session, action: Callable[[], object]) -> None:
    session.info.setdefault("after_commit", []).append(action)


def _dump_json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode()


def _prepare_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None  # `write` begins transactions itself.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
