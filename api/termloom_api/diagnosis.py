"""The checks behind `termloom doctor`."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import func, select

from termloom_api.full_disk import describe_full_disk
from termloom_shared.backends import Backends
from termloom_shared.database import now
from termloom_shared.errors import DomainError
from termloom_shared.ledger.ledger import Order, find_job
from termloom_shared.ledger.params import ProbeParams
from termloom_shared.locks import NO_CORPUS
from termloom_shared.outages import Outage
from termloom_shared.plain import Json
from termloom_shared.records.base import new_id
from termloom_shared.records.jobs import BATCH, INTERACTIVE, JobRecord, JobState, Worker
from termloom_shared.records.webhooks import Delivery
from termloom_shared.revisions import check_revision
from termloom_shared.settings import GIB
from termloom_shared.storage.reserve import LOW_DISK_BYTES

OK, WARNING, FAILED = STATUSES = ("ok", "warning", "failed")
Verdict = tuple[str, str]

_PROBE_SECONDS = 15
_CLOCK_TOLERANCE_SECONDS = 2
_SHORTEST_KEY = 20


def diagnose(backends: Backends) -> Iterator[Json]:
    checks: dict[str, Callable[[Backends], Verdict]] = {
        "database": _database,
        "redis": _redis,
        "object store": _store,
        "disk": _disk,
        "interactive jobs": partial(_probe, INTERACTIVE),
        "batch jobs": partial(_probe, BATCH),
        "languages": _languages,
        "cleanup": _cleanup,
        "webhooks": _webhooks,
        "server key": _key,
    }
    if backends.is_disk_full():  # The others write, and would fail for this one reason.
        checks = {name: checks[name] for name in ("redis", "disk", "cleanup", "webhooks", "server key")}
    for name, check in checks.items():
        try:
            status, detail = check(backends)
        except (Outage, OSError, DomainError) as error:
            status, detail = FAILED, str(error)
        yield {"check": name, "status": status, "detail": detail}


def _database(backends: Backends) -> Verdict:
    check_revision(backends.database)
    with backends.database.write(NO_CORPUS) as session:
        offset = abs(now(session) - time.time())
    if offset > _CLOCK_TOLERANCE_SECONDS:
        return WARNING, f"Its clock and the API's differ by {offset:.0f} s. Run NTP on both hosts."
    return OK, f"{'SQLite' if backends.database.is_sqlite else 'PostgreSQL'} takes writes, and is migrated."


def _redis(backends: Backends) -> Verdict:
    if not backends.broker.is_up():
        return FAILED, "It does not answer, so jobs wait. Check that it runs, and TERMLOOM_REDIS_URL."
    if backends.broker.is_persistent():
        return WARNING, 'It saves cached answers, which outlast deletions. Set `save ""` and `appendonly no`.'
    return OK, "It answers."


def _store(backends: Backends) -> Verdict:
    prefix = f"probes/{new_id()}"
    entry = backends.store.put(f"{prefix}/file", [prefix.encode()])
    list(backends.store.stream(f"{prefix}/file", entry))
    backends.store.delete(prefix)
    return OK, "A file was written, read back and deleted."


def _disk(backends: Backends) -> Verdict:
    if full := describe_full_disk(backends, with_path=True):
        return FAILED, full
    folders: list[Path] = [backends.cache.folder, *filter(None, [backends.store.folder])]
    free, folder = min((shutil.disk_usage(folder).free, folder) for folder in folders)
    if free < LOW_DISK_BYTES:
        return WARNING, f"Only {free / GIB:.1f} GiB are free at {folder}. Jobs wait while a disk is full."
    return OK, f"{free / GIB:.0f} GiB are free."


def _probe(queue: str, backends: Backends) -> Verdict:
    """Sends a job through the queue."""
    with backends.database.write(NO_CORPUS) as session:
        workers = select(func.count()).where(Worker.queue == queue, Worker.alive_until > now(session))
        if not (count := session.scalar(workers)):
            return FAILED, f"No {queue} worker is running. Start one, and see its log."
        job = backends.ledger.submit(session, Order(ProbeParams(), queue=queue), None)
    started = time.monotonic()
    while not job.finished and time.monotonic() < started + _PROBE_SECONDS:
        time.sleep(0.05)
        with backends.database.read() as session:
            job = find_job(session, job.id) or job
    if not job.finished:
        with backends.database.write(NO_CORPUS) as session:
            backends.ledger.cancel(session, job)
        return (
            WARNING,
            f"A job did not run within {_PROBE_SECONDS} s. Workers are busy or cannot reach Redis.",
        )
    if job.result is None:
        return FAILED, (job.error or {}).get("detail", "The job was cancelled.")
    if job.result["version"] != version("termloom"):
        return (
            WARNING,
            f"A worker runs {job.result['version']} and the API {version('termloom')}. Upgrade both.",
        )
    if job.result["free_bytes"] < LOW_DISK_BYTES:
        return WARNING, f"The cache of the worker on {job.result['host']} has little room left on its disk."
    return OK, f"A job ran in {time.monotonic() - started:.1f} s. Workers: {count}."


def _languages(backends: Backends) -> Verdict:
    with backends.database.read() as session:
        alive = select(Worker.languages).where(Worker.queue == BATCH, Worker.alive_until > time.time())
        spoken = {code for languages in session.scalars(alive) for code in languages.split(",")}
        wanted = set(
            session.scalars(select(JobRecord.language).where(JobRecord.state == JobState.QUEUED).distinct())
        )
    if "" in spoken:
        return OK, "A worker takes every language."
    if unserved := sorted(code for code in wanted if code and code not in spoken):
        return FAILED, f"Jobs wait for a worker for {', '.join(unserved)}. See TERMLOOM_LANGUAGES."
    return OK, f"Workers take {', '.join(sorted(spoken)) or 'none'}."


def _cleanup(backends: Backends) -> Verdict:
    with backends.database.read() as session:
        ended = select(JobRecord).where(JobRecord.lane == ":cleanup", JobRecord.finished_at.is_not(None))
        last = session.scalar(ended.order_by(JobRecord.number.desc()).limit(1))
    if last and last.error:
        return FAILED, f"Deleted data is not being freed. {last.error['detail']}"
    return OK, "Its last run succeeded." if last else "It has not been due yet."


def _webhooks(backends: Backends) -> Verdict:
    with backends.database.read() as session:
        refused = (Delivery.state != "delivered", Delivery.last_outcome.is_not(None))
        count = session.scalar(select(func.count()).where(*refused))
    if count:
        return WARNING, f"Events that a receiver has not taken: {count}. See `termloom webhooks deliveries`."
    return OK, "No delivery is failing."


def _key(backends: Backends) -> Verdict:
    key = backends.settings.api_key
    if key and len(key.get_secret_value()) < _SHORTEST_KEY:
        return (
            WARNING,
            f"TERMLOOM_API_KEY is short enough to guess. Use {_SHORTEST_KEY} random characters or more.",
        )
    return OK, "It is long enough."
