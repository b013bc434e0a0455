"""Holds a worker's busy threads to its slots."""

import os

from billiard.process import current_process
from billiard.sharedctypes import RawArray
from celery import Celery

from termloom_shared.cores import ONE_THREAD, cores, usable_cores


def offer_cores(app: Celery, slots: int, processes: int) -> None:
    """In the main process. Its pool inherits the environment, and the shared memory with the app."""
    # Libraries read these when they are imported, which may be in the middle of a job.
    os.environ.update(ONE_THREAD)
    app.conf.termloom_cores = min(slots, usable_cores()), RawArray("i", processes)


def join_cores(app: Celery) -> None:
    """In a pool process. One that replaces another gets its index."""
    limit, busy = app.conf.termloom_cores
    cores.share(limit, busy, current_process().index)
