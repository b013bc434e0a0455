"""A document records its place in the order, the upload that it came with, and what it is a part of."""

import sqlalchemy as sa
from alembic import op

from termloom_shared.origins import inferred_origin

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("serial", "batch"):
        op.add_column("documents", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("sent_as", sa.Text(), nullable=False, server_default=""))
    op.add_column("documents", sa.Column("part_of", sa.Text()))
    connection = op.get_bind()
    documents = sa.Table("documents", sa.MetaData(), autoload_with=connection)
    for shard_id, position in connection.execute(sa.text("SELECT id, position FROM shards")).all():
        _fill(connection, documents, shard_id, position)
    op.create_index(None, "documents", ["sent_as", "batch"])
    is_part = sa.text("part_of IS NOT NULL")
    op.create_index(None, "documents", ["part_of"], sqlite_where=is_part, postgresql_where=is_part)


def _fill(connection: sa.Connection, documents: sa.Table, shard_id: str, position: int) -> None:
    """Files of one name may have been different ones, so each shard counts as a batch of its own."""
    own, columns = documents.update().filter_by(shard_id=shard_id), documents.c
    serial = sa.cast(columns.row, sa.BigInteger) + (position << 32)
    connection.execute(own.values(serial=serial, batch=position, sent_as=columns.file))
    entries = sa.select(columns.row, columns.id, columns.file).filter_by(shard_id=shard_id)
    unusual = [
        {"at": row, **origin}
        for row, document_id, file in connection.execute(entries)
        if (origin := inferred_origin(document_id, file))["sent_as"] != file or origin["part_of"]
    ]
    if unusual:
        connection.execute(own.where(columns.row == sa.bindparam("at")), unusual)
