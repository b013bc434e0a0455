"""Stored results record the version of the code that made them."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table in ("artifacts", "models", "relations", "thesauri"):
        op.add_column(table, sa.Column("results_version", sa.Integer(), nullable=False, server_default="1"))
