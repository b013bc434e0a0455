"""Results record their inputs, and deletions leave tombstones until they are purged."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_JSON = sa.JSON(none_as_null=True)
# Their results hold counts, and never text.
_COUNTING = (
    *("upload", "fetch", "copy", "split", "deletion", "restoration", "preprocessing", "training", "build"),
    *("vectors_upload", "word_list_upload", "set_import"),
)


def upgrade() -> None:
    op.add_column("corpora", sa.Column("parse_budget", sa.BigInteger()))
    op.add_column("models", sa.Column("withdrawn", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("relations", sa.Column("model_revision", sa.Integer()))
    for table in ("relations", "thesauri"):
        op.add_column(table, sa.Column("made_from", _JSON))
    for name in ("revision", "purged_revision"):
        op.add_column("jobs", sa.Column(name, sa.Integer()))
    op.create_index(None, "jobs", ["corpus_id", "purged_revision"])
    op.create_table(
        "tombstones",
        sa.Column("corpus_id", sa.Text(), sa.ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("revision", sa.Integer(), primary_key=True),
        sa.Column("documents", _JSON, nullable=False),
    )
    op.create_table(
        "thesaurus_sources",
        sa.Column(
            "thesaurus_id", sa.Text(), sa.ForeignKey("thesauri.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("resource", sa.Text(), primary_key=True),
        sa.Column("artifact_id", sa.Text(), sa.ForeignKey("artifacts.id"), nullable=False),
    )
    op.create_index(None, "thesaurus_sources", ["artifact_id"])
    op.execute("UPDATE relations SET model_revision = (SELECT revision FROM models WHERE id = model_id)")
    _convert_jobs()


def _convert_jobs() -> None:
    connection = op.get_bind()
    jobs = sa.Table(
        "jobs", sa.MetaData(), sa.Column("params", _JSON), sa.Column("notes", _JSON), autoload_with=connection
    )
    corpora, ended = jobs.metadata.tables["corpora"], jobs.c.finished_at.is_not(None)
    purged = sa.select(corpora.c.purged_revision).where(corpora.c.id == jobs.c.corpus_id).scalar_subquery()
    quoting = jobs.c.workspace.is_not(None) & jobs.c.kind.not_in(_COUNTING)
    connection.execute(jobs.update().where(quoting).values(purged_revision=sa.case((ended, purged))))
    connection.execute(jobs.update().where(quoting, ~ended).values(revision=purged))
    connection.execute(jobs.update().where(ended).values(params={}, notes={}))
    under_way = sa.select(jobs.c.id).where(~ended).correlate(None)
    children = jobs.c.parent_id.is_not(None) & jobs.c.root_id.not_in(under_way)
    connection.execute(jobs.update().where(children).values(result=sa.null()))  # No purge looks at them.
    waiting = jobs.select().where(~ended, jobs.c.kind.in_(("thesaurus", "thesaurus_purge")))
    for job in connection.execute(waiting).all():
        if job.kind == "thesaurus":
            values: dict = {"params": {name: job.params[name] for name in ("name", "options")}}
        else:
            values = {"kind": "refresh", "params": {"thesaurus": job.params["id"]}}
        connection.execute(jobs.update().where(jobs.c.id == job.id).values(values))
