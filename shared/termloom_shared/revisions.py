"""Compares the database's revision with this release's, without the cost of importing Alembic."""

import logging
import sys
import time
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from termloom_shared.database import Database
from termloom_shared.errors import Conflict
from termloom_shared.outages import Outage

# A migration's file name starts with its revision.
REVISIONS = sorted(
    path.name.partition("_")[0] for path in Path(__file__).parent.glob("migrations/versions/0*.py")
)

log = logging.getLogger(__name__)


def stored_revision(connection: Connection) -> str | None:
    """Refuses one that this release does not know."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    stored = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if stored and stored not in REVISIONS:
        raise Conflict(
            "newer_format",
            f"The database is at revision {stored}, which a newer release wrote. Upgrade Termloom.",
        )
    return stored


def check_revision(database: Database) -> None:
    with database.read() as session:
        if stored_revision(session.connection()) != REVISIONS[-1]:
            raise Conflict(
                "not_migrated", "The database is not migrated. Run `python -m termloom_deploy.steps migrate`."
            )


def await_database(url: str) -> None:
    """For a server that is starting: waits out an outage, and exits if the tables are another release's."""
    database = Database(url)
    while True:
        try:
            check_revision(database)
            database.engine.dispose()
            return
        except Outage as error:
            log.warning("%s; waiting for it", error)
            time.sleep(1)
        except Conflict as error:
            log.critical(error.detail)
            sys.exit(1)
