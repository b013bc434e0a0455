"""PostgreSQL's advisory locks, by scope: a corpus's id, or the name of something that no corpus owns.

A transaction holds one lock for the whole database, and shares it if it has scopes. Those it takes in the
order of their keys, so that no two transactions wait for each other.
"""

from collections.abc import Iterable
from zlib import crc32

from sqlalchemy import Connection, text

NO_CORPUS = ""  # The jobs and artifacts that belong to none.
GARBAGE, DISPATCH, KEYS = "garbage", "dispatch", "keys"

ROW_SECONDS = 5  # How long a transaction that is under way waits for a further lock.
_TAKE = """
    WITH patience AS MATERIALIZED (SELECT set_config('lock_timeout', :patience, true)),
         whole AS MATERIALIZED (SELECT pg_advisory_xact_lock{mode}(8642) FROM patience),
         scopes AS MATERIALIZED (
             SELECT (SELECT count(pg_advisory_xact_lock(8642, key)) FROM unnest(CAST(:keys AS int[])) AS key
                     WHERE whole IS NOT NULL) AS taken
             FROM whole)
    SELECT date_part('epoch', clock_timestamp()), set_config('lock_timeout', '{row_seconds}s', true)
    FROM scopes WHERE taken IS NOT NULL
"""
_DATABASE = "SELECT oid FROM pg_database WHERE datname = current_database()"
_OURS = f"locktype = 'advisory' AND database = ({_DATABASE})"
_OF_KEYS = "classid = 8642 AND objid = ANY(CAST(:keys AS oid[]))"
_EXCLUSIVE, _SCOPED = (text(_TAKE.format(mode=mode, row_seconds=ROW_SECONDS)) for mode in ("", "_shared"))
# A condition that keeps a single statement out of the transactions of the scope with this key.
SHARING_SCOPE = text("""(
    WITH whole AS MATERIALIZED (SELECT pg_advisory_xact_lock_shared(8642))
    SELECT pg_advisory_xact_lock_shared(8642, CAST(:scope AS int)) IS NOT NULL FROM whole
)""")
_EVICT = text(f"""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '4 seconds'
      AND xact_start IS NOT NULL AND pid IN (
        SELECT pid FROM pg_locks WHERE granted AND {_OURS} AND 8642 IN (classid, objid) AND (
            :everything OR {_OF_KEYS} OR classid = 0 AND mode = 'ExclusiveLock'
            OR pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted)))
""")


def take(connection: Connection, scopes: Iterable[str], seconds: float) -> float:
    """Locks the scopes, or everything if there are none. Gives the time at which it had them."""
    values = {"keys": (keys := _keys(scopes)), "patience": f"{1000 * seconds:.0f}ms"}
    return connection.execute(_SCOPED if keys else _EXCLUSIVE, values).scalar_one()


def evict_silent(connection: Connection, scopes: Iterable[str] = (), everything: bool = False) -> None:
    """Ends the transactions of frozen or cut-off processes that hold these scopes or keep anyone waiting."""
    connection.execute(_EVICT, {"keys": _keys(scopes), "everything": everything})


def key_of(scope: str) -> int:
    return crc32(scope.encode(errors="replace")) >> 1


def _keys(scopes: Iterable[str]) -> list[int]:
    return sorted(set(map(key_of, scopes)))
