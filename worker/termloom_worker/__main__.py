"""Runs one worker: `python -m termloom_worker interactive` or `python -m termloom_worker batch`."""

import argparse
import os
import socket
import warnings

from celery import signals
from celery.exceptions import SecurityWarning

from termloom_shared.backends import Backends
from termloom_shared.records.base import new_id
from termloom_shared.records.jobs import BATCH, INTERACTIVE, Worker
from termloom_worker.app import PRELOAD, WORKER_ID, app
from termloom_worker.keeper import Keeper

_BATCH_NICENESS = 5


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m termloom_worker")
    parser.add_argument("queue", choices=(INTERACTIVE, BATCH))
    queue = parser.parse_args().queue
    backends = Backends()
    settings = backends.settings
    worker = Worker(
        id=f"{socket.gethostname()}-{new_id()[:8]}",
        queue=queue,
        languages=",".join(sorted(settings.languages.replace(",", " ").split())),
        slots=settings.batch_slots if queue == BATCH else settings.interactive_slots,
        spare_slots=int(queue == BATCH),
    )
    os.environ[WORKER_ID] = worker.id
    if queue == BATCH:
        os.nice(_BATCH_NICENESS)  # People are waiting for rounds; builds take what is left.
    else:
        os.environ[PRELOAD] = "termloom_worker.runner termloom_worker.jobs.expansion"
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    # Celery warns about root because of pickled messages. Ours are JSON and hold only an id.
    warnings.simplefilter("ignore", SecurityWarning)
    keeper = Keeper(backends, worker)
    signals.worker_ready.connect(lambda **_: keeper.start(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: keeper.drain(), weak=False)
    signals.worker_shutdown.connect(lambda **_: keeper.leave(), weak=False)
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={worker.address}",
            f"--concurrency={worker.slots + worker.spare_slots}",
            f"--hostname={worker.id}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


if __name__ == "__main__":
    main()
