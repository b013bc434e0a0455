"""The Celery app. Its one task takes a job id; retries, fan-in and cancelling belong to the ledger."""

import os
import socket
from typing import Any

import billiard.pool
import billiard.util
from celery import Celery, current_app, signals
from celery.worker import consumer, state

from termloom_shared.broker import TASK, celery_url
from termloom_shared.cores import cores
from termloom_shared.logs import configure_logging
from termloom_worker.memory import reported_memory
from termloom_worker.slots import join_cores

# How the main process tells its pool processes who they are.
WORKER_ID = "_TERMLOOM_WORKER_ID"

# Probes notice a Redis host that has vanished without closing its connections.
_KEEPALIVE = {"TCP_KEEPIDLE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}


class Consumer(consumer.Consumer):
    """Celery's consumer, quicker to reconnect."""

    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, for which jobs would wait after Redis is back."""
        self.first_connection_attempt = False
        return conn.ensure_connection(interval_start=1, interval_step=0, callback=state.maybe_shutdown)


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
    worker_max_memory_per_child=1_000_000,  # KiB. A process that grew past it is replaced between jobs.
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,
    broker_transport_options={
        "socket_timeout": 10,
        "socket_connect_timeout": 5,
        "socket_keepalive": True,
        "socket_keepalive_options": {
            getattr(socket, name): value for name, value in _KEEPALIVE.items() if hasattr(socket, name)
        },
    },
    worker_consumer=f"{__name__}:Consumer",
    worker_cancel_long_running_tasks_on_connection_loss=True,  # Only those acknowledged late: none.
    worker_enable_prefetch_count_reduction=False,
)


@app.task(name=TASK)
def run(job_id: str) -> None:
    from termloom_worker.runner import run_job  # An idle process stays small.

    with cores.job():
        run_job(job_id, os.environ[WORKER_ID])


@signals.setup_logging.connect
def _log_as_json(**_: Any) -> None:
    configure_logging()
    pool_log = billiard.util.get_logger()
    pool_log.handlers, pool_log.propagate = [], True


@signals.worker_process_init.connect
def _prepare_process(**_: Any) -> None:
    _log_as_json()
    join_cores(current_app)  # The main process's, which `app` here is not.
    billiard.pool.mem_rss = reported_memory  # Else each round on a large model would replace its process.
