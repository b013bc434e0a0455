"""Lets a job wait while a result that an earlier release made is made again."""

from dataclasses import replace
from typing import NoReturn

from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import lane_of
from termloom_shared.upgrades import StoredResult, upgrade_job, upgrade_order
from termloom_worker.running import RunningJob, Suspended


def await_upgrade(job: RunningJob, result: StoredResult) -> NoReturn:
    """Suspends the job, which starts over when the result is fit to read, or fails as its upgrade does."""
    if result.corpus_id != job.corpus_id:  # Its children cannot work there, so it looks again now and then.
        with job.write() as session:
            upgrade_job(session, job.backends.ledger, result)
            job.backends.ledger.postpone(session, job.record, "upgrade")
        raise Suspended
    order = upgrade_order(result)
    if job.record.lane == lane_of(job.corpus_id, order.lane):  # The child would wait for its parent.
        order = replace(order, lane=None)
    job.fan_out(f"upgrade-{result.id}", "upgrading", lambda: [order])
    raise Conflict(
        "changed_meanwhile", "What the job reads changed while it was being upgraded. Submit it again."
    )
