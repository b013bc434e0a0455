import uuid
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryDirectory

import pytest
from sqlalchemy import text

from termloom_shared.backends import Backends
from termloom_shared.database import Database
from termloom_shared.migrations import migrate
from termloom_shared.records.base import Record
from termloom_shared.settings import Settings
from tests.cluster.loopback import Cluster


@contextmanager
def open_backends(url, folder):
    """A real database and store, and a Redis that is down: nothing tested with it may depend on Redis."""
    settings = Settings(
        database_url=url,
        redis_url=f"unix://{folder}/absent.sock",
        store_url=(folder / "store").as_uri(),
        cache_dir=folder / "cache",
    )
    opened = Backends(settings)
    yield opened
    opened.cache.close_all()
    opened.database.engine.dispose()


@cache
def empty_database():
    """SQLite's file, which is quicker to copy than to migrate."""
    with TemporaryDirectory() as folder:
        migrate(database := Database(f"sqlite:///{folder}/records.db"))
        database.engine.dispose()
        return database.file.read_bytes()


@pytest.fixture
def backends(tmp_path):
    (tmp_path / "records.db").write_bytes(empty_database())
    with open_backends(f"sqlite:///{tmp_path}/records.db", tmp_path) as opened:
        yield opened


@pytest.fixture(scope="module")
def postgres():
    with Cluster(only=["postgres"]) as cluster:
        migrate(Database(cluster.database_url))
        yield cluster


@pytest.fixture
def on_postgres(postgres, tmp_path):
    """Backends on the module's one database, since emptying it is quicker than migrating another."""
    with open_backends(postgres.database_url, tmp_path) as opened:
        with opened.database.write() as session:
            for table in reversed(Record.metadata.sorted_tables):
                session.execute(table.delete())
        yield opened


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/records.db"
    server, name = request.getfixturevalue("postgres").database_url, f"test_{uuid.uuid4().hex}"
    with Database(server).engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
    return f"{server.rpartition('/')[0]}/{name}"
