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
    """The largest resident size that an "api" and a "worker" process reach, in MB, with mapped files."""
    peaks: Counter[str] = Counter()
    ended = threading.Event()

    def sample() -> None:
        while not ended.wait(0.2):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    role = "api" if "termloom_api" in child.cmdline() else "worker"
                    peaks[role] = max(peaks[role], child.memory_info().rss // MB)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peaks
    finally:
        ended.set()
        sampler.join()
