"""Holds a request while a result that an earlier release made is made again."""

import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.orm import Session

from termloom_api.context import backends, reading, writing
from termloom_api.jobs import await_job
from termloom_shared.errors import Unavailable
from termloom_shared.ledger.params import UpgradeParams
from termloom_shared.records.jobs import JobState
from termloom_shared.upgrades import StoredResult, upgrade_job

T = TypeVar("T", bound=StoredResult)

_RETRY_SECONDS = 2


def upgraded(find: Callable[[Session], T]) -> T:
    """What `find` gives, once this release can read its artifacts."""
    while True:
        with reading() as session:
            result = find(session)
        if not result.is_outdated:
            return result
        await_upgrade(result)


def await_upgrade(result: StoredResult) -> None:
    deadline = time.monotonic() + backends().settings.upgrade_wait_seconds
    while True:
        with writing() as session:
            job_id = upgrade_job(session, backends().ledger, result).id
        job = await_job(job_id, deadline - time.monotonic())
        if not job.finished:
            raise Unavailable(
                "upgrading",
                "An earlier release made what this call reads, and it is being made again. Try again soon.",
                job=job_id,
                retry_after=_RETRY_SECONDS,
            )
        if job.kind == UpgradeParams.kind and job.state == JobState.SUCCEEDED:
            return
