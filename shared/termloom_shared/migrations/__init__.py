"""Brings a database's tables up to this release."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, text

from termloom_shared.database import Database
from termloom_shared.judgements.rebuilding import rebuild_logs
from termloom_shared.revisions import stored_revision


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    with database.write() as session:
        stored_revision(session.connection())
        if not database.is_sqlite:  # A migration may have to wait for readers.
            session.execute(text("SET LOCAL lock_timeout = 0"))
        command.upgrade(alembic_config(session.connection()), "head")
        rebuild_logs(session)
