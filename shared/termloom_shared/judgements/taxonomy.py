"""A corpus's sets as the nodes of a taxonomy."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.judgements.sets import UNATTENDED, judged_terms
from termloom_shared.plain import Json, SetNode
from termloom_shared.records.sets import SetRecord


def set_nodes(session: Session, corpus_id: str) -> list[SetNode]:
    """With the members that people have put there."""
    records = session.scalars(select(SetRecord).filter_by(corpus_id=corpus_id).order_by(SetRecord.name))
    nodes = []
    for record in records.all():
        judged = judged_terms(session, record)
        nodes.append(node_of(record, accepted_members(judged.members()), judged.pairs_apart()))
    return nodes


def taxonomy_version(session: Session, corpus_id: str) -> tuple[tuple[object, ...], ...]:
    columns = (SetRecord.name, SetRecord.version, SetRecord.label, SetRecord.broader, SetRecord.description)
    sets = select(SetRecord.id, *columns).filter_by(corpus_id=corpus_id).order_by(SetRecord.name)
    return tuple(map(tuple, session.execute(sets)))


def accepted_members(members: list[Json]) -> list[Json]:
    return [member for member in members if member["source"] not in UNATTENDED]


def node_of(record: SetRecord, members: list[Json], apart: list[tuple[str, str]]) -> SetNode:
    anchor = repr(record.created_at)  # Unlike its id, an archive keeps it.
    return SetNode(record.name, anchor, record.class_name, record.description, record.broader, members, apart)
