"""What a pool process holds between jobs."""

import ctypes
import os
import sys
import threading

import psutil

_RETIRING = threading.Event()


def own_memory() -> int:
    """KiB, less mapped files, which the system can take back at any time."""
    memory = psutil.Process().memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) // 1024


def retire_above(kibibytes: int) -> None:
    """Has this process replaced after its job if it holds more."""
    if own_memory() > kibibytes:
        _RETIRING.set()


def reported_memory() -> int:
    """What the pool holds against its limit between jobs."""
    return sys.maxsize if _RETIRING.is_set() else own_memory()


def reuse_freed_memory() -> None:
    """In the processes started from here on. glibc would fetch new pages for every round's arrays."""
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 * 2**20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(64 * 2**20))


def release_freed_memory() -> None:
    """Allocators keep what a large job has freed, and the next job's peak would come on top of it."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
