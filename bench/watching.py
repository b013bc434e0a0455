"""Measures the memory of the server that this process has started."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

MB = 10**6


def shared_memory() -> float:
    """MB of all its processes, with a page that several share counted once (PSS; Linux only)."""
    return sum(child.memory_full_info().pss for child in psutil.Process().children(recursive=True)) / MB


@contextmanager
def peak_memory() -> Iterator[Counter[str]]:
    """The most memory, less mapped files, that an "api" and a "worker" process reach, in MB."""
    peaks: Counter[str] = Counter()
    ended = threading.Event()

    def sample() -> None:
        while not ended.wait(0.1):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    role = "api" if "termloom_api" in child.cmdline() else "worker"
                    memory = child.memory_info()
                    peaks[role] = max(peaks[role], (memory.rss - memory.shared) // MB)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peaks
    finally:
        ended.set()
        sampler.join()
