"""Takes the bytes of deleted and changed rows out of the database's own files."""

import time

from sqlalchemy import exists, func, select

from termloom_shared.database import Database
from termloom_shared.ledger.params import CleanupParams, ExtractionParams, SetTaggingParams
from termloom_shared.records.jobs import BATCH, UNFINISHED, JobRecord, Worker

# A cleanup follows every deletion. The others have held a request's text in their parameters.
_LEAVING_TEXT = [params.kind for params in (CleanupParams, SetTaggingParams, ExtractionParams)]
# Writers wait for a rewrite. So it waits for a pause in the jobs, in multiples of the time that it last took.
_PAUSE_FACTOR, _PATIENCE_FACTOR = 30, 300
_LEAST_PATIENCE_SECONDS = 30


class Eraser:
    """A chore of the batch workers. What a reader or an outage puts off is done the next time."""

    def __init__(self, database: Database, worker_id: str) -> None:
        self._database, self._worker_id = database, worker_id
        self._erased_until = time.time()  # A cleanup soon after the start makes up for what was put off.
        self._owed_since: float | None = None
        self._tried_at = self._took = 0.0

    def erase(self, at_once: bool = False) -> None:
        """Waits for a moment without jobs, but not for long."""
        try:
            self._rewrite_if_due(at_once)
        finally:
            self._database.truncate_log()

    def _rewrite_if_due(self, at_once: bool) -> None:
        with self._database.read() as session:
            ended = select(func.max(JobRecord.finished_at)).where(JobRecord.finished_at > self._erased_until)
            if (latest := session.scalar(ended.where(JobRecord.kind.in_(_LEAVING_TEXT)))) is None:
                return
            pause = _PAUSE_FACTOR * self._took
            recent = JobRecord.state.in_(UNFINISHED), JobRecord.finished_at > time.time() - pause
            is_busy = any(session.scalar(select(exists().where(one))) for one in recent)
            alive = select(func.min(Worker.id)).where(Worker.queue == BATCH, Worker.alive_until > time.time())
            if session.scalar(alive) not in (None, self._worker_id):  # One of them does it for all.
                return
        started = time.monotonic()
        self._owed_since = self._owed_since or started
        patience = max(_LEAST_PATIENCE_SECONDS, _PATIENCE_FACTOR * self._took)
        is_early = started < self._tried_at + pause or (is_busy and started < self._owed_since + patience)
        if is_early and not at_once:
            return
        try:
            if self._database.rewrite():
                self._erased_until, self._owed_since = latest, None
        finally:
            self._tried_at, self._took = started, time.monotonic() - started
