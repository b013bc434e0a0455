"""Checks a cluster's records from outside. A trigger keeps every change of a job's state."""

import time

import httpx
from sqlalchemy import text

from termloom_shared.outages import Outage
from tests.waiting import eventually

_TRIGGER = """
    CREATE TABLE history (
        number serial, job text, kind text, shard text, was text, became text, shard_was_done boolean
    );
    CREATE FUNCTION keep_history() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO history (job, kind, shard, was, became, shard_was_done)
        VALUES (new.id, new.kind, new.params->>'shard', old.state, new.state, CASE new.kind
            WHEN 'tokenization' THEN EXISTS (
                SELECT FROM shards WHERE id = new.params->>'shard' AND tokens_id IS NOT NULL)
            WHEN 'annotation' THEN EXISTS (SELECT FROM shard_layers WHERE shard_id = new.params->>'shard')
        END);
        RETURN new;
    END $$;
    CREATE TRIGGER history AFTER UPDATE ON jobs FOR EACH ROW
        WHEN (old.state <> new.state OR old.epoch <> new.epoch) EXECUTE FUNCTION keep_history();
"""
# Those that are not behind another of their lane.
_DUE = """
    SELECT id, state, epoch, lease_until FROM jobs WHERE state IN ('queued', 'running') AND NOT EXISTS (
        SELECT FROM jobs AS earlier WHERE earlier.lane = jobs.lane AND earlier.number < jobs.number
            AND earlier.state IN ('queued', 'running', 'waiting'))
"""
_VIOLATIONS = {
    "A job changed after its end": "SELECT * FROM history WHERE was IN ('succeeded', 'failed', 'cancelled')",
    "A job did not succeed": "SELECT * FROM history WHERE became IN ('failed', 'cancelled')",
    "A finished shard was redone": "SELECT * FROM history WHERE became = 'running' AND shard_was_done",
    "A shard's step was published twice": """
        SELECT kind, shard FROM history WHERE became = 'succeeded' AND shard IS NOT NULL
        GROUP BY kind, shard HAVING count(*) > 1
    """,
    "A shard was left staged": "SELECT id FROM shards WHERE state = 'staged'",
}
_UNFINISHED = "SELECT id, kind, state FROM jobs WHERE finished_at IS NULL"


def install(database):
    with database.write() as session:
        session.connection().exec_driver_sql(_TRIGGER)


def rows(database, query):
    deadline = time.monotonic() + 30
    while True:
        try:
            with database.read() as session:
                return session.execute(text(query)).all()
        except Outage:
            assert time.monotonic() < deadline
            time.sleep(0.2)


def seconds_to_resume(backends, cluster, limit):
    """Until the cluster is healthy, and each job that is due now has ended or been taken up again."""
    started = time.monotonic()
    waiting = {job.id: job.epoch for job in rows(backends.database, _DUE)}
    while True:
        due = [job for job in rows(backends.database, _DUE) if waiting.get(job.id) == job.epoch]
        if not due and httpx.get(f"{cluster.url}/v1/health", trust_env=False, timeout=60).is_success:
            return time.monotonic() - started
        assert time.monotonic() - started < limit, f"Stuck: {due}"
        time.sleep(0.2)


def check_history(database):
    """Gives the number of attempts that were cut short."""
    eventually(lambda: not rows(database, _UNFINISHED), 60)
    for violation, query in _VIOLATIONS.items():
        assert not (found := rows(database, query)), f"{violation}: {found}"
    assert rows(database, "SELECT job FROM history WHERE became = 'succeeded' AND shard IS NOT NULL")
    return len(
        rows(database, "SELECT job FROM history WHERE was = 'running' AND became IN ('queued', 'running')")
    )


def check_deletion_frees_everything(backends, users):
    """Including whatever the attempts that were cut short have left behind."""

    def stored():
        return [key for batch in backends.store.keys("corpora") for key in batch]

    assert stored()
    for user in users:
        for corpus in list(user.client.corpora.list()):
            corpus.delete()
    eventually(lambda: not stored() and not rows(backends.database, "SELECT id FROM corpora"), 120, 1)
