"""Brings a database's tables up to this release."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from termloom_shared.database import Database
from termloom_shared.errors import Conflict


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    with database.write() as session:
        config = alembic_config(session.connection())
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        stored = MigrationContext.configure(session.connection()).get_current_revision()
        if stored and stored not in known:
            raise Conflict(
                "newer_format",
                f"The database is at revision {stored}, which a newer release wrote. Upgrade Termloom.",
            )
        command.upgrade(config, "head")
