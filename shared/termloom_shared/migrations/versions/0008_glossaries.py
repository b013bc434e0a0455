"""A corpus has a glossary, with a judgement log. Its row is made when somebody first uses it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.create_table(
        "glossaries",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("corpus_id", sa.Text(), sa.ForeignKey("corpora.id", ondelete="CASCADE"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("made_from", _JSON),
        sa.Column("model_revision", sa.Integer()),
        sa.Column("summary", _JSON, nullable=False),
        sa.Column("error", _JSON),
        sa.Column("results_version", sa.Integer(), nullable=False),
        sa.Column("artifact_id", sa.Text(), sa.ForeignKey("artifacts.id")),
        sa.UniqueConstraint("corpus_id"),
    )
    for column in ("corpus_id", "artifact_id"):
        op.create_index(None, "glossaries", [column])
    # As in 0007: Alembic would copy the table on SQLite, and dropping the old one would empty the logs.
    op.execute(
        "ALTER TABLE judgement_logs ADD COLUMN glossary_id TEXT "
        "CONSTRAINT fk_judgement_logs_glossary_id REFERENCES glossaries (id)"
    )
    op.create_index(None, "judgement_logs", ["glossary_id"], unique=True)
