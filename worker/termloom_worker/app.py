"""The Celery app. Its one task takes a job id; retries, fan-in and cancelling belong to the ledger."""

import os
from importlib import import_module
from typing import Any

from celery import Celery, signals

from termloom_shared.broker import TASK, celery_url
from termloom_shared.logs import configure_logging

# How the main process tells its pool processes who they are and what to have ready.
WORKER_ID, PRELOAD = "_TERMLOOM_WORKER_ID", "_TERMLOOM_PRELOAD"

app = Celery("termloom", broker=celery_url(os.environ.get("TERMLOOM_REDIS_URL", "")))
app.conf.update(
    task_ignore_result=True,
    worker_disable_prefetch=True,
    worker_prefetch_multiplier=1,
    worker_pool_start_method="spawn",  # numba, torch and obstore do not survive a fork.
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    worker_proc_alive_timeout=120,
    worker_lost_wait=1,
    worker_max_memory_per_child=1_500_000,  # KiB. A process that grew past it is replaced between jobs.
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


@app.task(name=TASK)
def run(job_id: str) -> None:
    from termloom_worker.runner import run_job  # An idle process stays small.

    run_job(job_id, os.environ[WORKER_ID])


@signals.setup_logging.connect
def _log_as_json(**_: Any) -> None:
    configure_logging()


@signals.worker_process_init.connect
def _preload(**_: Any) -> None:
    configure_logging()
    for module in os.environ.get(PRELOAD, "").split():
        import_module(module)
