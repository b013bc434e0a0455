"""Sets are nodes of a taxonomy, people's merges have a version, and exports are remembered."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.add_column("corpora", sa.Column("synonyms_version", sa.Integer(), nullable=False, server_default="0"))
    for name in ("label", "broader"):
        op.add_column("entity_sets", sa.Column(name, sa.Text()))
    op.create_table(
        "concept_ids",
        sa.Column("corpus_id", sa.Text(), sa.ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True),
        *(sa.Column(name, _JSON, nullable=False) for name in ("by_label", "by_name")),
    )
    op.create_table(
        "rule_exports",
        sa.Column(
            "thesaurus_id", sa.Text(), sa.ForeignKey("thesauri.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("selection", sa.Text(), primary_key=True),
        *(sa.Column(name, _JSON, nullable=False) for name in ("rules", "added", "removed")),
        sa.Column("exported_at", sa.Double(), nullable=False),
        sa.Column("compared_with", sa.Double()),
    )
