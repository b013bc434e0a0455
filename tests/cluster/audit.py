"""Checks a cluster's records from outside. A trigger keeps every change of a job's state."""

import json
import time
from functools import cache

import httpx
import obstore
from sqlalchemy import text

from termloom_shared.outages import Outage
from termloom_shared.records.base import Record
from tests.markers import markers_in
from tests.waiting import eventually_none

MERGE_STEP, INCREMENT_STEP = ":sum_", ".late:"  # In the names of a build's steps.

_TRIGGER = """
    CREATE TABLE history (
        number serial, job text, kind text, shard text, sentences text, was text, became text,
        had_tokens boolean, did_work boolean, step text
    );
    CREATE FUNCTION keep_history() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO history (job, kind, shard, sentences, was, became, had_tokens, did_work, step) VALUES (
            new.id, new.kind, old.params->>'shard', md5(old.params->>'sentences'), old.state, new.state,
            EXISTS (SELECT FROM shards WHERE id = old.params->>'shard' AND tokens_id IS NOT NULL
                AND languages::text <> 'null'),
            new.result->>'tokenized' = 'true' OR new.result->>'sentences' <> '0', old.params->>'step');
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
    # Deleting a corpus cancels its cleanup.
    "A job did not succeed": """
        SELECT * FROM history WHERE became = 'failed' OR became = 'cancelled' AND kind <> 'cleanup'
    """,
    "A finished shard was redone": """
        SELECT * FROM history WHERE kind = 'tokenization' AND became = 'running' AND had_tokens
    """,
    # A relation may have more of a shard's sentences annotated.
    "A shard's step was published twice": """
        SELECT kind, shard FROM history WHERE became = 'succeeded' AND shard IS NOT NULL AND did_work
        GROUP BY kind, shard, sentences HAVING count(*) > 1
    """,
    "A shard was left staged": "SELECT id FROM shards WHERE state = 'staged'",
}
_UNFINISHED = "SELECT id, kind, state FROM jobs WHERE finished_at IS NULL"


def install(database):
    with database.write() as session:
        session.connection().exec_driver_sql(_TRIGGER)


def rows(database, query):
    deadline = time.monotonic() + 300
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


def check_announcements(receiver, job_ids):
    eventually_none(
        lambda: {json.loads(body)["data"]["id"] for _, body in receiver.requests} ^ job_ids, 180, 0.5
    )


def check_history(database):
    """Gives the number of attempts that were cut short."""
    eventually_none(lambda: rows(database, _UNFINISHED), 180)
    for violation, query in _VIOLATIONS.items():
        assert not (found := rows(database, query)), f"{violation}: {found[:10]}"
    assert rows(
        database, "SELECT job FROM history WHERE became = 'succeeded' AND shard IS NOT NULL AND did_work"
    )
    return len(
        rows(database, "SELECT job FROM history WHERE was = 'running' AND became IN ('queued', 'running')")
    )


def check_steps(database):
    """Builds were spread and grew by increments. Gives how many merges and late steps were cut short."""
    steps = rows(database, "SELECT step, became FROM history WHERE was = 'running' AND step IS NOT NULL")
    outcomes = [[became for step, became in steps if kind in step] for kind in (MERGE_STEP, INCREMENT_STEP)]
    assert all("succeeded" in some for some in outcomes)
    return [len(some) - some.count("succeeded") for some in outcomes]


def check_storage(backends, live, gone, seconds):
    """The `gone` markers leave the bucket and the tables by themselves. The `live` ones are found."""
    bucket = obstore.store.from_url(backends.settings.store_url, retry_config={"max_retries": 0})
    all_rows = " UNION ALL ".join(f'SELECT one::text FROM "{name}" AS one' for name in Record.metadata.tables)
    marked_rows = f"SELECT * FROM ({all_rows}) AS every (line) WHERE line ILIKE '%qz%'"

    @cache  # Objects never change.
    def markers_of(key):
        return markers_in(bytes(obstore.get(bucket, key).bytes()))

    def left():
        try:
            found = {key: markers_of(key) for key in _stored(backends)}
        except (Outage, OSError, obstore.exceptions.BaseError) as error:
            return error
        found |= {line[:500]: markers_in(line) for [line] in rows(backends.database, marked_rows)}
        assert live <= set().union(*found.values())
        return {place: markers & gone for place, markers in found.items() if markers & gone}

    eventually_none(left, seconds, 2)


def check_nothing_is_left(backends):
    """Of the deleted corpora, including whatever the attempts that were cut short have left behind."""
    eventually_none(lambda: _stored(backends) + rows(backends.database, "SELECT id FROM corpora"), 180, 1)


def _stored(backends):
    return [key for batch in backends.store.keys("corpora") for key in batch]
