"""Queued jobs wait in lines and parents count their children, so that no job's end reads its siblings."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_IN_LINE = sa.text("coalesce(sent_to, state) = 'queued'")
_HOLDS_SLOT = sa.text("sent_to IS NOT NULL AND coalesce(finished_at, 0) = 0")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("line", sa.Text(), nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("children_left", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("weight_left", sa.BigInteger(), nullable=False, server_default="0"))
    children = "FROM jobs AS child WHERE child.parent_id = jobs.id AND child.finished_at IS NULL"
    op.execute(f"""
        UPDATE jobs SET
            line = queue || ':' || coalesce(corpus_id, '') || ':' || coalesce(language, '') || ':'
                || CASE stage WHEN 'updating results' THEN 'refresh' ELSE '' END,
            children_left = (SELECT count(*) {children}),
            weight_left = (SELECT coalesce(sum(child.weight), 0) {children})
        WHERE finished_at IS NULL
    """)
    for columns, condition in ((["line", "number"], _IN_LINE), (["sent_to"], _HOLDS_SLOT)):
        name = f"ix_jobs_{'_'.join(columns)}"
        op.create_index(name, "jobs", columns, sqlite_where=condition, postgresql_where=condition)
