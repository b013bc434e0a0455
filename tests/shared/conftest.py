import uuid

import pytest
from sqlalchemy import text

from termloom_shared.backends import Backends
from termloom_shared.database import Database
from termloom_shared.migrations import migrate
from termloom_shared.settings import Settings
from tests.cluster.loopback import Cluster


def open_backends(url, folder):
    """A real database and store, and a Redis that is down: nothing tested with it may depend on Redis."""
    settings = Settings(
        database_url=url,
        redis_url=f"unix://{folder}/absent.sock",
        store_url=(folder / "store").as_uri(),
        cache_dir=folder / "cache",
    )
    opened = Backends(settings)
    migrate(opened.database)
    yield opened
    opened.cache.close_all()
    opened.database.engine.dispose()


@pytest.fixture
def backends(tmp_path):
    yield from open_backends(f"sqlite:///{tmp_path}/records.db", tmp_path)


@pytest.fixture(scope="module")
def postgres():
    with Cluster(only=["postgres"]) as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/records.db"
    server, name = request.getfixturevalue("postgres").database_url, f"test_{uuid.uuid4().hex}"
    with Database(server).engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
    return f"{server.rpartition('/')[0]}/{name}"
