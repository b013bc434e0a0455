from sqlalchemy import delete, func, select, union
from sqlalchemy.orm import Session

from termloom_api.access import OPERATOR, needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading, writing
from termloom_api.paging import decode_cursor, encode_cursor
from termloom_shared.cleanup import retire_corpus
from termloom_shared.errors import Conflict, NotFound
from termloom_shared.plain import Json
from termloom_shared.records.access import ApiKey, IdempotencyKey
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.webhooks import Webhook
from termloom_shared.schemas.access import WorkspaceDeletion, WorkspaceSchema
from termloom_shared.schemas.common import PageQuery, page_of

blueprint = Blueprint("workspaces", __name__)

_NAMES = union(
    select(ApiKey.workspace),
    select(Webhook.workspace),
    select(CorpusRecord.workspace).where(CorpusRecord.name.is_not(None)),
).subquery()


@blueprint.get("/workspaces")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(WorkspaceSchema))
@needs(OPERATOR)
def list_workspaces(query: Json) -> Json:
    """List the workspaces that have keys or corpora"""
    name, last = _NAMES.c.workspace, decode_cursor(query["cursor"], str) if query["cursor"] else ""
    with reading() as session:
        names = session.scalars(select(name).where(name > last).order_by(name).limit(query["limit"])).all()
        following = encode_cursor(names[-1]) if len(names) == query["limit"] else None
        return {"items": [_describe(session, name) for name in names], "next": following}


@blueprint.get("/workspaces/<workspace>")
@blueprint.response(200, WorkspaceSchema)
@needs(OPERATOR)
def read_workspace(workspace: str) -> Json:
    """Read a workspace"""
    with reading() as session:
        return _describe(session, _existing(session, workspace))


@blueprint.delete("/workspaces/<workspace>")
@blueprint.arguments(WorkspaceDeletion, location="query")
@blueprint.response(204)
@needs(OPERATOR)
def delete_workspace(query: Json, workspace: str) -> None:
    """Delete a workspace with its keys, webhooks and corpora; one with corpora needs its name confirmed"""
    with writing() as session:
        corpora = _describe(session, _existing(session, workspace))["corpora"]
        if (corpora or "confirm" in query) and query.get("confirm") != workspace:
            raise Conflict(
                "confirmation_needed",
                f"The workspace {workspace} holds {corpora} {'corpus' if corpora == 1 else 'corpora'}. "
                f"To delete it with all that it holds, confirm its name: confirm={workspace}.",
            )
        for record in (ApiKey, Webhook, IdempotencyKey):
            session.execute(delete(record).where(record.workspace == workspace))
        for corpus in session.scalars(select(CorpusRecord).where(CorpusRecord.workspace == workspace)).all():
            retire_corpus(session, backends().ledger, corpus)


def _existing(session: Session, name: str) -> str:
    if session.scalar(select(_NAMES.c.workspace).where(_NAMES.c.workspace == name)) is None:
        raise NotFound(
            "workspace_not_found", f"There is no workspace named {name!r}. Its first key creates it."
        )
    return name


def _describe(session: Session, name: str) -> Json:
    return {
        "name": name,
        "keys": session.scalar(select(func.count(ApiKey.id)).where(ApiKey.workspace == name)),
        "corpora": session.scalar(
            select(func.count(CorpusRecord.name)).where(CorpusRecord.workspace == name)
        ),
    }
