"""A model consists of pieces, which it may share with the next."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "model_pieces",
        sa.Column("model_id", sa.Text(), sa.ForeignKey("models.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("artifact_id", sa.Text(), sa.ForeignKey("artifacts.id"), primary_key=True, index=True),
    )
