"""Spreads work that releases the GIL over the cores."""

import os
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event, Lock

from termloom_shared.plain import Progress


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_steps(
    step: Callable[[int], None], count: int, progress: Progress, threads: int | None = None
) -> None:
    """Starts step(0) to step(count - 1) in order. Progress is reported from the calling thread."""
    started, lock, stop = 0, Lock(), Event()

    def work() -> None:
        nonlocal started
        while not stop.is_set():
            with lock:
                if started == count:
                    return
                number, started = started, started + 1
            step(number)

    threads = threads or core_count()
    with ThreadPoolExecutor(threads) as pool:
        running = {pool.submit(work) for _ in range(threads)}
        try:
            while running:
                progress(started, count)
                finished, running = wait(running, timeout=0.5, return_when=FIRST_EXCEPTION)
                for future in finished:
                    future.result()
        finally:
            stop.set()
    progress(count, count)
