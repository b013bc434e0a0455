"""The routes that everything with a judgement log has: history, undo, redo, conflicts and renaming."""

from collections.abc import Callable
from typing import Any, TypeVar

from marshmallow import Schema
from sqlalchemy.orm import Session

from termloom_api.blueprint import Blueprint, View
from termloom_api.context import Related, backends, writing
from termloom_api.deletions import Deletions
from termloom_api.finding import find_corpus
from termloom_api.idempotency import once
from termloom_api.paging import page
from termloom_shared.judgements.log import Log, describe_change
from termloom_shared.judgements.sets import UNATTENDED
from termloom_shared.plain import Json
from termloom_shared.records.judgements import Change, VerdictConflict
from termloom_shared.renaming import naming_corpora, rename
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.judgements import ChangeChoice, ChangeSchema, ConflictSchema, NewName, Settlement

AnyLog = TypeVar("AnyLog", bound=Log[Any])


def find_log(session: Session, kind: type[AnyLog], corpus: str, name: str) -> AnyLog:
    return kind.named(session, find_corpus(session, corpus).id, name)


def change_once(
    kind: type[AnyLog],
    corpus: str,
    name: str,
    change: Callable[[AnyLog], int | None],
    related: Related | None = None,
) -> Json:
    """Makes a change unless the request is a repetition, and gives the field that answers with its number."""

    def make() -> str:
        log = find_log(session, kind, corpus, name)
        session.add(log.owner)  # A glossary is stored with its first change.
        session.flush()
        return str(change(log) or "")

    with writing(related=related) as session:
        number = once(session, make)
    return {"change": int(number) if number else None}


def add_log_routes(
    blueprint: Blueprint,
    path: str,
    kind: type[Log[Any]],
    *,
    make_change: Callable[..., Any],
    answering: Callable[[View], View],
    describe: Callable[[str, str], Json],
    schema: type[Schema],
) -> None:
    """`make_change(change, corpus, name)` applies a function to the log, and gives what `answering` sends.

    `describe(corpus, name)` gives the owner, in `schema`. The path of a corpus's only one has no name.
    """

    @blueprint.post(f"{path}/undo")
    @blueprint.arguments(ChangeChoice)
    @answering
    def undo_change(body: Json, **request: Any) -> Any:
        """Take back one change; later ones stay"""
        return make_change(lambda log: log.undo(body.get("change"), body.get("by")), **request)

    @blueprint.post(f"{path}/redo")
    @blueprint.arguments(ChangeChoice)
    @answering
    def redo_change(body: Json, **request: Any) -> Any:
        """Restore a change that was undone"""
        return make_change(lambda log: log.redo(body.get("change"), body.get("by")), **request)

    @blueprint.get(f"{path}/history")
    @blueprint.arguments(PageQuery, location="query")
    @blueprint.response(200, page_of(ChangeSchema))
    def list_changes(query: Json, corpus: str, name: str = "") -> Json:
        """List the changes, newest first"""
        with backends().database.snapshot() as session:
            changes = find_log(session, kind, corpus, name).changes()
            found = page(session, changes, Change.number, query, describe_change, descending=True)
            deletions = Deletions.still_stored(session, find_corpus(session, corpus))
        for change in (one for one in found["items"] if one["kind"] in UNATTENDED):
            change |= deletions.left_out_of({"terms": change["terms"]})
        return found

    @blueprint.get(f"{path}/conflicts")
    @blueprint.arguments(PageQuery, location="query")
    @blueprint.response(200, page_of(ConflictSchema))
    def list_conflicts(query: Json, corpus: str, name: str = "") -> Json:
        """List the conflicts between judges that nobody has settled, oldest first"""
        with backends().database.snapshot() as session:
            log = find_log(session, kind, corpus, name)
            found = page(session, log.conflicts(), VerdictConflict.id, query, log.describe_conflict)
            deletions = Deletions.still_stored(session, find_corpus(session, corpus))
        sides = [one[side] for one in found["items"] for side in ("standing", "proposed") if one[side]]
        for side, details in zip(
            sides, deletions.left_out_of_judgements([one["details"] for one in sides]), strict=True
        ):
            side["details"] = details
        return found

    @blueprint.post(f"{path}/settlements")
    @blueprint.arguments(Settlement)
    @answering
    def settle_conflicts(body: Json, **request: Any) -> Any:
        """Settle conflicts, as one change"""
        return make_change(
            lambda log: log.settle(body["standing"], body["proposed"], body.get("by")), **request
        )

    @blueprint.post(f"{path}/rename")
    @blueprint.arguments(NewName)
    @blueprint.response(200, schema)
    def change_name(body: Json, corpus: str, name: str = "") -> Json:
        """Give it another name; what refers to it follows"""
        change_once(
            kind,
            corpus,
            name,
            lambda log: rename(log.session, backends().ledger, log.owner, body["name"]),
            naming_corpora,
        )
        return describe(corpus, body["name"])
