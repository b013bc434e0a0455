"""Runs one worker: `python -m termloom_worker interactive` or `python -m termloom_worker batch`."""

import argparse
import atexit
import os
import resource
import socket
import sys
import warnings

from celery import signals
from celery.exceptions import SecurityWarning

from termloom_shared.backends import Backends
from termloom_shared.erasing import Eraser
from termloom_shared.logs import configure_logging
from termloom_shared.periodic import every
from termloom_shared.records.base import new_id
from termloom_shared.records.jobs import BATCH, INTERACTIVE, Worker
from termloom_shared.revisions import await_database
from termloom_worker.app import WORKER_ID, app
from termloom_worker.courier import Courier
from termloom_worker.keeper import Keeper
from termloom_worker.memory import reuse_freed_memory
from termloom_worker.slots import offer_cores

_BATCH_NICENESS = 5
_OPEN_FILES = 8192
_WEBHOOK_SECONDS, _ERASING_SECONDS, _ANALYZER_SECONDS = 0.5, 2, 10


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m termloom_worker")
    parser.add_argument("queue", choices=(INTERACTIVE, BATCH))
    queue = parser.parse_args().queue
    configure_logging()
    _allow_open_files()
    backends = Backends()
    settings = backends.settings
    await_database(settings.database_url)
    worker = Worker(
        id=f"{socket.gethostname()}-{new_id()[:8]}",
        queue=queue,
        languages=",".join(sorted(settings.languages.lower().replace(",", " ").split())),
        slots=settings.batch_slots if queue == BATCH else settings.interactive_slots,
        spare_slots=int(queue == BATCH),
    )
    os.environ[WORKER_ID] = worker.id
    processes = worker.slots + worker.spare_slots
    offer_cores(app, worker.slots, processes)
    if queue == BATCH:
        os.nice(_BATCH_NICENESS)  # People are waiting for rounds; builds take what is left.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # numpy then reuses what Arrow frees.
    else:
        reuse_freed_memory()

    # Celery warns about root because of pickled messages. Ours are JSON and hold only an id.
    warnings.simplefilter("ignore", SecurityWarning)
    backends.start_chores()
    if queue == BATCH:
        every(_WEBHOOK_SECONDS, Courier(backends).send_due)
        backends.broker.announce_analyzers()
        every(_ANALYZER_SECONDS, backends.broker.announce_analyzers)
        eraser = Eraser(backends.database, worker.id)
        every(_ERASING_SECONDS, eraser.erase)
        if backends.database.is_sqlite:  # No other worker is left to do it.
            signals.worker_shutdown.connect(lambda **_: eraser.erase(at_once=True), weak=False)
    keeper = Keeper(backends, worker)
    signals.worker_ready.connect(lambda **_: keeper.start(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: keeper.drain(), weak=False)
    signals.worker_shutdown.connect(lambda **_: keeper.leave(), weak=False)
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={','.join({worker.address, worker.shared_address})}",
            f"--concurrency={processes}",
            f"--hostname={worker.id}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


def _allow_open_files() -> None:
    """Each mapped array keeps its file open, and one job may use a hundred taggers."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES, hard))


def _run_and_exit() -> None:
    """Chores may be inside a C library, and crash if an ordinary exit tears that down beneath them."""
    status = 0
    try:
        main()
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            raise
        status = ending.code or 0
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    _run_and_exit()
