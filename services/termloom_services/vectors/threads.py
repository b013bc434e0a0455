"""Spreads work that releases the GIL over the cores."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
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


def run_tasks(
    tasks: Mapping[str, Callable[[Progress], Any]], progress: Progress, threads: int
) -> dict[str, Any]:
    """Their results by name. A long task calls the function that it is given, which may end it."""
    names, results, abandoned = list(tasks), dict[str, Any](), Event()

    def check(*_: int) -> None:
        if abandoned.is_set():
            raise CancelledError

    def report(*_: int) -> None:
        try:
            progress(len(results), len(names) + 1)
        except BaseException:
            abandoned.set()
            raise

    def step(number: int) -> None:
        results[names[number]] = tasks[names[number]](check)

    run_steps(step, len(names), report, min(threads, usable_cores()))
    return results
