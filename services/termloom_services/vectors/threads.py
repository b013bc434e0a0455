"""Spreads work that releases the GIL over the cores."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event, Lock
from typing import Any

from termloom_shared.plain import Progress, usable_cores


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

    threads = threads or usable_cores()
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


def run_tasks(tasks: Mapping[str, Callable[[], Any]], progress: Progress, threads: int) -> dict[str, Any]:
    """Their results by name."""
    names, results = list(tasks), dict[str, Any]()

    def step(number: int) -> None:
        results[names[number]] = tasks[names[number]]()

    run_steps(step, len(names), progress, min(threads, usable_cores()))
    return results
