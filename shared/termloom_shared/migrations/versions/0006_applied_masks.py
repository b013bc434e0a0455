"""A corpus records which masks its documents have been through. Earlier ones may lack any of them."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    applied = sa.Column("applied_masks", sa.JSON(none_as_null=True), nullable=False, server_default="[]")
    op.add_column("corpora", applied)
    op.create_index(op.f("ix_artifacts_kind"), "artifacts", ["kind"])
