"""Spreads work that releases the GIL over the cores that are idle."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event, Lock
from typing import Any

from termloom_shared.cores import cores
from termloom_shared.plain import Progress

_RETRY_SECONDS = 0.05


def run_steps(
    step: Callable[[int], None], count: int, progress: Progress, threads: int | None = None
) -> None:
    """Starts step(0) to step(count - 1) in order. Progress is reported from the calling thread.

    One step at a time runs on the caller's core. Each further one borrows an idle core until it ends,
    so the work narrows when other jobs arrive and widens when they leave.
    """
    started, under_way, lock, stop = 0, 0, Lock(), Event()

    def begin() -> int | None:
        nonlocal started, under_way
        with lock:
            if started == count:
                stop.set()
            if stop.is_set() or (under_way and not cores.borrow()):
                return None
            started, under_way = started + 1, under_way + 1
            return started - 1

    def end() -> None:
        nonlocal under_way
        with lock:
            under_way -= 1
            if under_way:
                cores.give_back()

    def work() -> None:
        while not stop.is_set():
            if (number := begin()) is None:
                stop.wait(_RETRY_SECONDS)
                continue
            try:
                step(number)
            finally:
                end()

    threads = max(1, min(threads or count, count, cores.limit))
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

    run_steps(step, len(names), progress, threads)
    return results
