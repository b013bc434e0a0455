"""Shows `termloom doctor` that a worker can run jobs and use its disk and the object store."""

import shutil
import socket
from importlib.metadata import version

from termloom_shared.errors import Unavailable
from termloom_shared.ledger.params import ProbeParams
from termloom_shared.outages import Outage
from termloom_shared.plain import Json
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: ProbeParams) -> Json:
    host = socket.gethostname()
    try:
        job.backends.store.ping()
        with job.backends.cache.scratch() as folder:
            free = shutil.disk_usage(folder).free
    except (Outage, OSError) as error:
        raise Unavailable("storage_unavailable", f"The worker on {host} reports: {error}") from error
    return {"host": host, "version": version("termloom"), "free_bytes": free}
