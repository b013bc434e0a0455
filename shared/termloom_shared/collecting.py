import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """A large set or shard is many containers without a cycle. Searching them takes up to 40% of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
