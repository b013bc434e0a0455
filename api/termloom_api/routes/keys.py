import secrets

from flask import g
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from termloom_api.access import OPERATOR, chosen_workspace, needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import reading, writing
from termloom_api.idempotency import once
from termloom_api.paging import page
from termloom_shared.errors import NotFound
from termloom_shared.locks import KEYS
from termloom_shared.plain import Json
from termloom_shared.records.access import ApiKey, hash_secret
from termloom_shared.schemas.access import CreatedKeySchema, IdentitySchema, KeyQuery, KeySchema, NewKey
from termloom_shared.schemas.common import page_of

blueprint = Blueprint("keys", __name__)

_HINT_LENGTH = 8


@blueprint.get("/identity")
@blueprint.response(200, IdentitySchema)
def read_identity() -> Json:
    """The workspace and the rights of the key that asks"""
    return {"workspace": g.workspace, "role": g.role}


@blueprint.post("/keys")
@blueprint.arguments(NewKey)
@blueprint.response(201, CreatedKeySchema)
@needs("admin")
def create_key(body: Json) -> Json:
    """Create a key; the first key of a workspace creates that too

    Secrets are not stored, so a repetition under one Idempotency-Key gives the same key a new secret.
    """
    workspace, secret = chosen_workspace(body.pop("workspace", None)), f"tl_{secrets.token_urlsafe(32)}"
    stored = {"hint": secret[:_HINT_LENGTH], "secret_hash": hash_secret(secret)}
    with writing(KEYS) as session:

        def create() -> str:
            key = ApiKey(workspace=workspace, **body, **stored)
            session.add(key)
            session.flush()
            return key.id

        key = _find_key(session, once(session, create))
        key.hint, key.secret_hash = stored.values()
    return {**vars(key), "secret": secret}


@blueprint.get("/keys")
@blueprint.arguments(KeyQuery, location="query")
@blueprint.response(200, page_of(KeySchema))
@needs("admin")
def list_keys(query: Json) -> Json:
    """List keys, without their secrets"""
    keys = _managed_keys()
    if "workspace" in query:
        keys = keys.where(ApiKey.workspace == chosen_workspace(query["workspace"]))
    with reading() as session:
        return page(session, keys, ApiKey.id, query)


@blueprint.get("/keys/<key>")
@blueprint.response(200, KeySchema)
@needs("admin")
def read_key(key: str) -> ApiKey:
    """Read a key, without its secret"""
    with reading() as session:
        return _find_key(session, key)


@blueprint.delete("/keys/<key>")
@blueprint.response(204)
@needs("admin")
def revoke_key(key: str) -> None:
    """Revoke a key, at once"""
    with writing(KEYS) as session:
        session.delete(_find_key(session, key))


def _managed_keys() -> Select[ApiKey]:
    return select(ApiKey) if g.role == OPERATOR else select(ApiKey).where(ApiKey.workspace == g.workspace)


def _find_key(session: Session, key_id: str) -> ApiKey:
    if key := session.scalar(_managed_keys().where(ApiKey.id == key_id)):
        return key
    # The id is not repeated: someone may have given the secret by mistake.
    raise NotFound("key_not_found", "There is no key with that id. `termloom keys list` shows the ids.")
