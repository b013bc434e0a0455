"""One judgement log for sets, relations and thesauri. `migrate` then works out its subjects."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from termloom_shared.judgements.format_1 import OLD_TABLES, convert

revision = "0002"
down_revision = "0001"

_JSON = sa.JSON(none_as_null=True)
_OWNERS = {"set_id": "entity_sets", "relation_id": "relations", "thesaurus_id": "thesauri"}


def upgrade() -> None:
    op.add_column("relations", sa.Column("version", sa.Integer(), nullable=False, server_default="0"))
    logs, changes = _create_tables()
    connection, old = op.get_bind(), sa.MetaData()
    for name, (owners_name, column, _) in OLD_TABLES.items():
        table, owners = (sa.Table(one, old, autoload_with=connection) for one in (name, owners_name))
        for owner in connection.execute(owners.select()).mappings().all():
            rows = connection.execute(table.select().where(table.c[column] == owner["id"])).mappings().all()
            if rows:
                log, converted = convert(name, dict(owner), list(map(dict, rows)))
                connection.execute(logs.insert(), log)
                connection.execute(changes.insert(), converted)
        op.drop_table(name)


def _create_tables() -> tuple[sa.Table, sa.Table]:
    logs = op.create_table(
        "judgement_logs",
        sa.Column("id", sa.Text(), primary_key=True),
        *(_reference(column, target) for column, target in _OWNERS.items()),
        _reference("corpus_id", "corpora", nullable=False),
        sa.Column("counts", _JSON),
    )
    for column in (*_OWNERS, "corpus_id"):
        op.create_index(None, "judgement_logs", [column], unique=column in _OWNERS)
    changes = op.create_table(
        "changes",
        _reference("log_id", "judgement_logs", primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("judge", sa.Text()),
        sa.Column("round", sa.Integer()),
        sa.Column("undone_in", sa.Integer()),
        sa.Column("redone_in", sa.Integer()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("summary", _JSON, nullable=False),
        sa.Column("edits", _JSON, nullable=False),
    )
    op.create_index(None, "changes", ["log_id", "undone_in", "round"])
    op.create_table(
        "conflicts",
        _reference("log_id", "judgement_logs", primary_key=True),
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("change", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("edit", _JSON),
        sa.Column("settled_in", sa.Integer()),
    )
    op.create_table(
        "subject_buckets",
        _reference("log_id", "judgement_logs", primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        *(sa.Column(name, _JSON, nullable=False) for name in ("states", "judgements", "children")),
    )
    return logs, changes


def _reference(name: str, target: str, **options: Any) -> sa.Column[str]:
    return sa.Column(name, sa.Text(), sa.ForeignKey(f"{target}.id", ondelete="CASCADE"), **options)
