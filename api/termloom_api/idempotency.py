"""Makes a repeated request harmless."""

import hashlib
from collections.abc import Callable

from flask import g, request
from sqlalchemy.orm import Session

from termloom_shared.database import now
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import digest
from termloom_shared.records.access import IdempotencyKey


def is_repetition(session: Session) -> bool:
    given = request.headers.get("Idempotency-Key")
    return bool(given and session.get(IdempotencyKey, (g.workspace, digest(given))))


def once(session: Session, create: Callable[[], str], body_digest: str | None = None) -> str:
    """Calls `create` and gives the id that it returns, unless this `Idempotency-Key` has an id already.

    A view that has streamed its body passes a digest of it.
    """
    given = request.headers.get("Idempotency-Key")
    if not given:
        return create()
    query = sorted(pair for pair in request.args.items(multi=True) if pair[0] != "wait")
    body = body_digest or hashlib.sha256(request.get_data()).hexdigest()
    key, request_digest = digest(given), digest(request.method, request.path, query, body)
    if earlier := session.get(IdempotencyKey, (g.workspace, key)):
        if earlier.request_digest != request_digest:
            raise InvalidInput(
                "idempotency_key_reused", "This Idempotency-Key was used for another request. Send a new one."
            )
        return earlier.created_id
    created_id = create()
    session.add(
        IdempotencyKey(
            workspace=g.workspace,
            key=key,
            request_digest=request_digest,
            created_id=created_id,
            created_at=now(session),
        )
    )
    return created_id
