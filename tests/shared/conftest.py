import pytest

from termloom_shared.backends import Backends
from termloom_shared.migrations import migrate
from termloom_shared.settings import Settings


@pytest.fixture
def backends(tmp_path):
    """A real database and store, and a Redis that is down: nothing tested with it may depend on Redis."""
    settings = Settings(
        database_url=f"sqlite:///{tmp_path}/records.db",
        redis_url=f"unix://{tmp_path}/absent.sock",
        store_url=(tmp_path / "store").as_uri(),
        cache_dir=tmp_path / "cache",
    )
    opened = Backends(settings)
    migrate(opened.database)
    return opened
