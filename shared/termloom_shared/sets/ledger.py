"""Reads and changes stored sets. A change runs inside the caller's write transaction."""

from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from termloom_shared.database import now
from termloom_shared.errors import Conflict, LimitExceeded, NotFound
from termloom_shared.plain import Json
from termloom_shared.records.sets import ChangeKind, EntitySet, SetChange
from termloom_shared.sets.edits import adding
from termloom_shared.sets.judgements import ACCEPT, Edits, Judgements, is_answer

MAX_JUDGED_TERMS = 250_000


def set_named(session: Session, corpus_id: str, name: str) -> EntitySet | None:
    return session.scalar(select(EntitySet).where(EntitySet.corpus_id == corpus_id, EntitySet.name == name))


def find_set(session: Session, corpus_id: str, name: str) -> EntitySet:
    if record := set_named(session, corpus_id, name):
        return record
    raise NotFound(
        "set_not_found", f"The corpus has no set named {name!r}. Check the name, or create it first."
    )


def ensure_set(session: Session, corpus_id: str, name: str) -> EntitySet:
    if record := set_named(session, corpus_id, name):
        return record
    record = EntitySet(corpus_id=corpus_id, name=name, created_at=now(session), updated_at=now(session))
    session.add(record)
    session.flush()
    return record


def judged_terms(session: Session, record: EntitySet) -> Judgements:
    standing = select(SetChange).where(SetChange.set_id == record.id, SetChange.undone_in.is_(None))
    return Judgements(session.scalars(standing.order_by(SetChange.number)))


def record_change(
    session: Session,
    record: EntitySet,
    kind: ChangeKind,
    edits: Edits,
    author: str | None = None,
    round: int | None = None,
) -> int | None:
    """Gives the change's number."""
    if not edits:
        return None
    if kind == ChangeKind.JUDGEMENT and not round and any(map(is_answer, edits.values())):
        latest = select(func.max(SetChange.round)).where(
            SetChange.set_id == record.id, SetChange.undone_in.is_(None)
        )
        round = (session.scalar(latest) or 0) + 1
    session.add(
        SetChange(
            set_id=record.id,
            number=record.version + 1,
            kind=kind,
            author=author,
            round=round,
            edits=edits,
            created_at=now(session),
        )
    )
    _advance(session, record)
    return record.version


def add_terms(session: Session, corpus_id: str, name: str, kind: ChangeKind, request: Json) -> Json:
    """Adds what a job has found to a set, which is created if need be."""
    record = ensure_set(session, corpus_id, name)
    current = judged_terms(session, record)
    edits, overruled = adding(current, request, kind)
    change = record_change(session, record, kind, edits)
    added = sum(
        bool(edit and edit["verdict"] == ACCEPT != current.verdict(key)) for key, edit in edits.items()
    )
    return {
        "set": name,
        "size": record.size,
        "new": added,
        "overruled": overruled,
        "change": change,
    }


def undo(session: Session, record: EntitySet, number: int | None, author: str | None) -> int:
    """Without a number, takes back the latest change, or `author`'s, but never the list that made the set."""
    later = (SetChange.number > 1) | (SetChange.kind != ChangeKind.LIST)
    standing = (SetChange.undone_in.is_(None), *([] if number else [later]))
    change = _chosen(session, record, number, author, standing, SetChange.number, "undo")
    change.undone_in = record.version + 1
    _advance(session, record)
    return change.number


def redo(session: Session, record: EntitySet, number: int | None, author: str | None) -> int:
    undone = (SetChange.undone_in.is_not(None),)
    change = _chosen(session, record, number, author, undone, SetChange.undone_in, "redo")
    change.undone_in = None
    _advance(session, record)
    return change.number


def _chosen(
    session: Session,
    record: EntitySet,
    number: int | None,
    author: str | None,
    conditions: tuple[ColumnElement[bool], ...],
    order: InstrumentedAttribute[Any],
    verb: str,
) -> SetChange:
    changes = select(SetChange).where(SetChange.set_id == record.id, *conditions)
    if number or author:
        changes = changes.where(SetChange.number == number if number else SetChange.author == author)
    if change := session.scalar(changes.order_by(order.desc()).limit(1)):
        return change
    which = f"change {number}" if number else f"change by {author}" if author else "change"
    raise Conflict(
        f"nothing_to_{verb}", f"Set {record.name} has no {which} to {verb}. Its history lists its changes."
    )


def _advance(session: Session, record: EntitySet) -> None:
    judged = judged_terms(session, record)
    if len(judged.entries) > MAX_JUDGED_TERMS:
        raise LimitExceeded(
            "set_too_large", f"A set holds up to {MAX_JUDGED_TERMS:,} judged terms. Split it in two."
        )
    record.version, record.size, record.updated_at = record.version + 1, len(judged.members()), now(session)
