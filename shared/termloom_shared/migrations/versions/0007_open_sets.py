"""A set is open or closed, and an open one stores its mentions. Earlier sets are closed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    for column in (
        sa.Column("open", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("made_from", _JSON),
        sa.Column("model_revision", sa.Integer()),
        sa.Column("summary", _JSON, nullable=False, server_default="{}"),
        sa.Column("error", _JSON),
        sa.Column("results_version", sa.Integer(), nullable=False, server_default="1"),
    ):
        op.add_column("entity_sets", column)
    # On SQLite, Alembic would copy the table for a key, and dropping the old one would take the logs along.
    op.execute(
        "ALTER TABLE entity_sets ADD COLUMN mentions_id TEXT "
        "CONSTRAINT fk_entity_sets_mentions_id REFERENCES artifacts (id)"
    )
    op.create_index(None, "entity_sets", ["mentions_id"])
