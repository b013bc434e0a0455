"""Transactions on SQLite or PostgreSQL.

Write transactions that share a scope take turns, so one that reads before it writes needs no other locks.
On SQLite all take turns. Keep them short.
"""

import math
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import orjson
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Double,
    create_engine,
    event,
    exc,
    make_url,
    select,
    text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import InstrumentedAttribute, Session, sessionmaker
from sqlalchemy.sql.functions import FunctionElement

from termloom_shared import exact_json, locks
from termloom_shared.outages import Outage
from termloom_shared.records.base import Record

_TURN_SECONDS = 30
_IDLE_SECONDS = 0.5
_CONNECTIONS, _WRITERS = 16, 12
# All writers queue behind one that waits for the whole database, so it tries briefly and lets them pass.
# Each try is longer, or a busy database would never be free.
_EXCLUSIVE_SECONDS, _EXCLUSIVE_PAUSE_SECONDS = 0.25, 0.5
_UPKEEP_PATIENCE_MS = 50  # Writers queue behind upkeep that waits for a lock.
# What takes about a second to write anew, and a fifth of one.
_REWRITTEN_FILE_BYTES, _REWRITTEN_TABLE_BYTES = 2**27, 2**24
_POSTGRES_OPTIONS = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 10}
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


class Busy(Outage):
    """Another transaction kept its turn for too long."""


class _Clock(FunctionElement[float]):
    type, inherit_cache = Double(), True


@compiles(_Clock)
def _read_clock(_: _Clock, compiler: Any, **__: Any) -> str:
    return "clock()" if compiler.dialect.name == "sqlite" else "date_part('epoch', statement_timestamp())"


CLOCK = _Clock()  # The database's time, for statements outside a write transaction.
FurtherScopes = Callable[[Session], Iterable[str]]


class Database:
    def __init__(self, url: str) -> None:
        address = _with_driver(make_url(url))
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.file = Path(address.database) if self.is_sqlite and address.database else None
        self.engine = create_engine(
            address,
            connect_args={"timeout": _TURN_SECONDS} if self.is_sqlite else _POSTGRES_OPTIONS,
            pool_size=4,
            max_overflow=_CONNECTIONS - 4,
            hide_parameters=True,
            json_serializer=_dump_json,
            json_deserializer=exact_json.loads,
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            event.listen(self.engine, "checkin", _note_use)
            event.listen(self.engine, "checkout", self._ping_if_idle)
        self.before_commit: Callable[[Session], None] = lambda _: None
        # Threads queue here rather than on connections, which readers need.
        self._queues: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._finding_queue = threading.Lock()
        self._writers = threading.Semaphore(1 if self.is_sqlite else _WRITERS)
        self._session = sessionmaker(self.engine, expire_on_commit=False)
        event.listen(self._session, "before_flush", _check_scopes)
        event.listen(self._session, "pending_to_persistent", _hold_new_corpus)
        self._autocommit = self.engine.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Records stay readable after the block."""
        with _reaching_database(), self._session() as session:
            yield session

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """Reads that all see the same moment, without keeping writers waiting."""
        with self.read() as session:
            begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            session.connection().exec_driver_sql(begin)
            yield session

    @contextmanager
    def write(
        self, *scopes: str, then: FurtherScopes | None = None, patience: float = _TURN_SECONDS
    ) -> Iterator[Session]:
        """A transaction that has its scopes to itself, or the whole database if it names none.

        `then` looks up the ids of corpora to lock next. With it, `scopes` must hold no corpus.
        """
        deadline = time.monotonic() + (_TURN_SECONDS if self.is_sqlite else patience)
        with self._queueing(scopes, deadline), self.read() as session:
            self._take_turn(session, scopes, then, deadline)
            yield session
            self._commit(session)
        _follow_up(session)

    @contextmanager
    def guarded(self) -> Iterator[Session]:
        """For statements that check their own conditions. On PostgreSQL they take no turn, and commit singly.

        Each must wait for one row at most, or it could deadlock; see `unlocked`.
        """
        if self.is_sqlite:
            with self.write() as session:
                yield session
            return
        with _reaching_database(), Session(self._autocommit, expire_on_commit=False) as session:
            yield session
            self._commit(session)
        _follow_up(session)

    def evict_silent(self) -> None:
        """A process that freezes or loses its network must not keep others waiting for its rows."""
        if not self.is_sqlite:
            with self.guarded() as session:
                locks.evict_silent(session.connection())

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

    @contextmanager
    def _queueing(self, scopes: Collection[str], deadline: float) -> Iterator[None]:
        with self._finding_queue:
            names = sorted({*scopes} or {"everything"})
            queues = [self._queues.setdefault(name, threading.Semaphore()) for name in names]
        with ExitStack() as held:
            for queue in (*queues, self._writers):
                if not queue.acquire(timeout=max(0, deadline - time.monotonic())):
                    raise Busy("The database is busy")
                held.callback(queue.release)
            yield

    def _take_turn(
        self, session: Session, scopes: Collection[str], then: FurtherScopes | None, deadline: float
    ) -> None:
        for attempt in count(1):
            connection, further = session.connection(), []
            left = min(max(deadline - time.monotonic(), 0.01), locks.ROW_SECONDS)
            try:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                    moment = time.time()
                else:
                    moment = locks.take(connection, scopes, left if scopes else attempt * _EXCLUSIVE_SECONDS)
                if then and (further := list(then(session))) and not self.is_sqlite:
                    moment = locks.take(connection, further, left)
                session.info.update(now=moment, scopes={*scopes, *further} if scopes else None)
                return
            except exc.OperationalError as error:
                if _sqlstate(error) != _LOCK_TIMED_OUT:
                    raise
            session.rollback()
            locks.evict_silent(session.connection(), [*scopes, *further], everything=not scopes)
            if time.monotonic() > deadline:
                raise Busy("The database is busy")
            if not scopes:
                time.sleep(_EXCLUSIVE_PAUSE_SECONDS)

    def _ping_if_idle(self, connection: Any, entry: Any, _: Any) -> None:
        """The pool then replaces one that has broken. A busy process is spared the round trip."""
        if time.monotonic() - entry.info.get("used_at", math.inf) > _IDLE_SECONDS:
            try:
                self.engine.dialect.do_ping(connection)
            except self.engine.dialect.loaded_dbapi.Error as error:
                raise exc.InvalidatePoolError from error

    def _commit(self, session: Session) -> None:
        self.before_commit(session)
        session.commit()


def now(session: Session) -> float:
    """The database's clock at the start of this write transaction: hosts' clocks may differ."""
    return session.info["now"]


def after_commit(session: Session, action: Callable[[], object]) -> None:
    session.info.setdefault("after_commit", []).append(action)


def holds(session: Session, scope: str) -> bool:
    scopes = session.info.get("scopes")
    return scopes is None or scope in scopes


def lock_last(session: Session, scope: str) -> None:
    """Adds a scope to a transaction that is about to end, and will take no other."""
    if (connection := session.connection()).dialect.name == "postgresql":
        locks.take(connection, [scope], locks.ROW_SECONDS)


def unlocked(key: InstrumentedAttribute[Any], *conditions: Any) -> ColumnElement[bool]:
    """Selects the rows for an update or a deletion, except those that it would have to wait for."""
    return key.in_(select(key).where(*conditions).with_for_update(skip_locked=True).correlate(None))


def _check_scopes(session: Session, *_: Any) -> None:
    """On SQLite too, so that every test shows a transaction which lacks the lock of a corpus."""
    if (scopes := session.info.get("scopes")) is None:
        return
    for record in (*session.new, *session.dirty, *session.deleted):
        is_corpus = record.__tablename__ == "corpora"
        corpus_id = getattr(record, "id" if is_corpus else "corpus_id", None)
        if corpus_id and corpus_id not in scopes:
            raise RuntimeError(f"A {type(record).__name__} was changed without the lock of its corpus")


def _hold_new_corpus(session: Session, record: Any) -> None:
    """No other transaction can see it yet."""
    if record.__tablename__ == "corpora" and (scopes := session.info.get("scopes")):
        scopes.add(record.id)


def _note_use(_: Any, entry: Any) -> None:
    entry.info["used_at"] = time.monotonic()


def _follow_up(session: Session) -> None:
    for action in session.info.get("after_commit", ()):
        action()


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
    connection.create_function("clock", 0, time.time)
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
