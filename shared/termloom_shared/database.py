"""Transactions on SQLite or PostgreSQL.

Write transactions take turns on both, so one that reads before it writes needs no locks of its own.
Keep them short.
"""

import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Connection, create_engine, event, exc, make_url, text
from sqlalchemy.orm import Session

from termloom_shared import exact_json
from termloom_shared.outages import Outage
from termloom_shared.records.base import Record

_TURN_SECONDS = 30
_UPKEEP_PATIENCE_MS = 50  # Writers queue behind upkeep that waits for a lock.
# What takes about a second to write anew, and a fifth of one.
_REWRITTEN_FILE_BYTES, _REWRITTEN_TABLE_BYTES = 2**27, 2**24
_POSTGRES_OPTIONS = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 10}
_TAKE_TURN = text("""
    WITH patience AS MATERIALIZED (SELECT set_config('lock_timeout', '5s', true)),
         turn AS MATERIALIZED (SELECT pg_advisory_xact_lock(8642) FROM patience)
    SELECT extract(epoch FROM clock_timestamp())::float FROM turn
""")
# A process that freezes or loses its network must not keep the turn.
_EVICT_SILENT_HOLDER = text("""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND objid = 8642 AND granted AND datname = current_database()
      AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '4 seconds'
""")
_LOCK_TIMED_OUT = "55P03"
# Connections, rights, rollbacks, resources, shutdowns, the system, and a standby's refusal to write.
_POSTGRES_OUTAGES = ("08", "28", "40", "53", "57", "58", "25006", _LOCK_TIMED_OUT)
_SQLITE_OUTAGES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)


class Database:
    def __init__(self, url: str) -> None:
        address = _with_driver(make_url(url))
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.file = Path(address.database) if self.is_sqlite and address.database else None
        self.engine = create_engine(
            address,
            connect_args={"timeout": _TURN_SECONDS} if self.is_sqlite else _POSTGRES_OPTIONS,
            pool_pre_ping=not self.is_sqlite,
            pool_size=4,
            max_overflow=12,
            hide_parameters=True,
            json_serializer=_dump_json,
            json_deserializer=exact_json.loads,
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        self.before_commit: Callable[[Session], None] = lambda _: None
        # Threads queue here rather than on connections, which readers need.
        self._writer = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Records stay readable after the block."""
        with _reaching_database(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """Reads that all see the same moment, without keeping writers waiting."""
        with self.read() as session:
            begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            session.connection().exec_driver_sql(begin)
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        if not self._writer.acquire(timeout=_TURN_SECONDS):
            raise Outage("The database is busy")
        try:
            with self.read() as session:
                session.info["now"] = self._take_turn(session)
                yield session
                self.before_commit(session)
                session.commit()
        finally:
            self._writer.release()
        for action in session.info.get("after_commit", ()):
            action()

    def truncate_log(self) -> None:
        """Empties SQLite's write-ahead log, which has the earlier versions of pages, unless it is in use."""
        if self.is_sqlite:
            with self._upkeep() as connection:
                # The first does the copying, and locks nobody out.
                _, written, copied = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
                if written == copied:
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def rewrite(self) -> bool:
        """Writes the live rows into new pages, where that is quick. False if something was in the way.

        Even with secure_delete, SQLite leaves copies of rows in the pages that they have moved out of.
        PostgreSQL's plain vacuum only frees their room.
        """
        with self._upkeep() as connection:
            if self.file:
                size = self.file.stat().st_size
                has_room = shutil.disk_usage(self.file.parent).free > 3 * size
                return size > _REWRITTEN_FILE_BYTES or (has_room and _try(connection, "VACUUM"))
            done = []
            for name in Record.metadata.tables:
                size = connection.scalar(text("SELECT pg_total_relation_size(:name)"), {"name": name})
                options = "FULL" if size <= _REWRITTEN_TABLE_BYTES else "TRUNCATE false"
                done.append(_try(connection, f'VACUUM ({options}) "{name}"'))
            return all(done)

    @contextmanager
    def _upkeep(self) -> Iterator[Connection]:
        """A connection outside any transaction, which soon gives up on a lock."""
        setting = "PRAGMA busy_timeout" if self.is_sqlite else "SET lock_timeout"
        with _reaching_database(), self.engine.connect() as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql(f"{setting} = {_UPKEEP_PATIENCE_MS}")
            try:
                yield connection
            finally:
                if not connection.invalidated:
                    usual = 1000 * _TURN_SECONDS if self.is_sqlite else "DEFAULT"
                    connection.exec_driver_sql(f"{setting} = {usual}")

    def _take_turn(self, session: Session) -> float:
        if self.is_sqlite:
            session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            return time.time()
        deadline = time.monotonic() + _TURN_SECONDS
        while True:
            try:
                return session.execute(_TAKE_TURN).scalar_one()
            except exc.OperationalError as error:
                if _sqlstate(error) != _LOCK_TIMED_OUT or time.monotonic() > deadline:
                    raise
            session.rollback()
            session.execute(_EVICT_SILENT_HOLDER)


def now(session: Session) -> float:
    """The database's clock at the start of this write transaction: hosts' clocks may differ."""
    return session.info["now"]


def after_commit(session: Session, action: Callable[[], object]) -> None:
    session.info.setdefault("after_commit", []).append(action)


@contextmanager
def _reaching_database() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as error:
        raise Outage("Every database connection is busy") from error
    except exc.DBAPIError as error:
        if _is_outage(error):
            raise Outage(f"The database failed: {' '.join(str(error.orig).split())}") from error
        raise


def _try(connection: Connection, statement: str) -> bool:
    """False if it met a lock or a full disk."""
    try:
        connection.exec_driver_sql(statement)
    except exc.DBAPIError as error:
        if error.connection_invalidated or not _is_outage(error):
            raise
        return False
    return True


def _with_driver(url: URL) -> URL:
    """Hosting providers hand out addresses that start with postgres://."""
    return url.set(drivername="postgresql+psycopg") if url.drivername.startswith("postgres") else url


def _is_outage(error: exc.DBAPIError) -> bool:
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in _SQLITE_OUTAGES
    cannot_connect = isinstance(error, exc.OperationalError) and error.statement is None
    return cannot_connect or error.connection_invalidated or _sqlstate(error).startswith(_POSTGRES_OUTAGES)


def _sqlstate(error: exc.DBAPIError) -> str:
    return getattr(error.orig, "sqlstate", None) or ""


def _dump_json(value: Any) -> str:
    return exact_json.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode()


def _prepare_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None  # `write` begins transactions itself.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
