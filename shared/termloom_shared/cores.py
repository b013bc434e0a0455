"""How many cores there are, and which of them a worker's processes have left idle."""

import os
from collections.abc import Iterator, MutableSequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

# For the pools of BLAS, OpenMP (which torch and Arrow follow), numba and Hugging Face's tokenizers.
ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in (
        "OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "BLIS_NUM", "VECLIB_MAXIMUM", "NUMBA_NUM", "RAYON_NUM",
    )
}  # fmt: skip


def usable_cores(root: Path = Path("/")) -> int:
    """Those that this process may run on, or the whole cores of its cgroup's quota if they are fewer."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min([visible, *_quotas(root)]))


def _quotas(root: Path) -> Iterator[int]:
    """Of the cgroup and all above it. A container sees its own at the top, whatever its path says."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers:
                mount, files = "sys/fs/cgroup", ["cpu.max"]
            elif "cpu" in controllers.split(","):
                mount, files = "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
            else:
                continue
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError):
                    text = " ".join((root / mount / group / name).read_text() for name in files)
                    quota, period = text.split()
                    if quota.isdigit():  # Else "max" or -1.
                        yield int(quota) // int(period)


class Cores:
    """Counts busy threads. A job's own thread never waits; further ones run only on cores that are idle.

    `busy` has a count for each process that shares the cores. Each writes only its own, so one that is
    killed holds no lock, and its successor clears its count.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self.share(usable_cores(), [0], 0)
        self._busy[0] = 1  # Outside a worker, the program itself is the one job.

    def share(self, limit: int, busy: MutableSequence[int], place: int) -> None:
        self.limit, self._busy, self._place = limit, busy, place
        busy[place] = 0

    @contextmanager
    def job(self) -> Iterator[None]:
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    def borrow(self) -> bool:
        with self._lock:
            # Counted before it is checked, so that two processes cannot both take the last core.
            self._busy[self._place] += 1
            if sum(self._busy) <= self.limit:
                return True
            self._busy[self._place] -= 1
            return False

    def give_back(self) -> None:
        self._add(-1)

    @contextmanager
    def threads(self, most: int | None = None) -> Iterator[int]:
        """How many a library may start in the caller's place, for a short piece of work."""
        borrowed = sum(self.borrow() for _ in range(min(most or self.limit, self.limit) - 1))
        try:
            yield 1 + borrowed
        finally:
            self._add(-borrowed)

    def _add(self, threads: int) -> None:
        with self._lock:
            self._busy[self._place] += threads


cores = Cores()
