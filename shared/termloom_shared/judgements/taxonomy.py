"""A corpus's sets as the nodes of a taxonomy."""

from itertools import islice

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.collecting import gc_paused
from termloom_shared.judgements.sets import UNATTENDED, SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.plain import InText, Json, SetNode
from termloom_shared.recent import Recent
from termloom_shared.records.sets import SetRecord

MOST_SHARED_WHOLE = 10_000

_Said = tuple[list[Json], list[tuple[str, str]]]
_recent: Recent[_Said] = Recent(64)


def sets_of(session: Session, corpus_id: str) -> list[SetRecord]:
    return list(session.scalars(select(SetRecord).filter_by(corpus_id=corpus_id).order_by(SetRecord.name)))


def set_nodes(session: Session, corpus_id: str, in_text: InText | None = None) -> list[SetNode]:
    """With the members that people have put there; see `shared_by`."""
    nodes = []
    for record in sets_of(session, corpus_id):
        members, apart = shared_by(SetLog(session, record), in_text)
        nodes.append(node_of(record, accepted_members(members), apart))
    return nodes


def shared_by(log: SetLog, in_text: InText | None) -> _Said:
    """A set's members, and the pairs that it keeps apart.

    With `in_text` a large set gives only the members that have a name there, so that an imported dictionary
    does not slow down everything else.
    """

    @gc_paused()
    def read() -> _Said:
        judged = JudgedTerms(log.states())
        members = judged.members()
        if in_text and log.term_count > MOST_SHARED_WHOLE:
            found = iter(in_text.has([name for one in members for name in (one["term"], *one["aliases"])]))
            members = [one for one in members if sum(islice(found, 1 + len(one["aliases"])))]
        return members, judged.pairs_apart()

    return _recent.get((log.owner.id, in_text.id), log.owner.version, read) if in_text else read()


def taxonomy_version(session: Session, corpus_id: str) -> tuple[tuple[object, ...], ...]:
    columns = (SetRecord.name, SetRecord.version, SetRecord.label, SetRecord.broader, SetRecord.description)
    sets = select(SetRecord.id, *columns).filter_by(corpus_id=corpus_id).order_by(SetRecord.name)
    return tuple(map(tuple, session.execute(sets)))


def accepted_members(members: list[Json]) -> list[Json]:
    return [member for member in members if member["source"] not in UNATTENDED]


def node_of(record: SetRecord, members: list[Json], apart: list[tuple[str, str]]) -> SetNode:
    anchor = repr(record.created_at)  # Unlike its id, an archive keeps it.
    return SetNode(record.name, anchor, record.class_name, record.description, record.broader, members, apart)
