"""Finds out whose request this is, and whether their key allows it."""

import hmac
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import current_app, g, request
from pydantic import SecretStr

from termloom_api.context import backends, reading
from termloom_shared.errors import Forbidden, TooManyRequests, Unauthorized
from termloom_shared.records.access import DEFAULT_WORKSPACE, ROLES, find_key

View = TypeVar("View", bound=Callable[..., Any])

# The rights of TERMLOOM_API_KEY, which no stored key can have.
OPERATOR = "operator"
_RANKS = (*ROLES, OPERATOR)
_BURST_SECONDS = 10


@dataclass(frozen=True)
class Caller:
    key_id: str
    workspace: str
    role: str


def needs(role: str | None) -> Callable[[View], View]:
    """Overrides the rule that GET needs a read key and the rest a write key. None makes a route public."""

    def mark(view: View) -> View:
        view.needed_role = role  # type: ignore[attr-defined]
        return view

    return mark


def needed_role(view: Callable[..., Any], method: str) -> str | None:
    return getattr(view, "needed_role", "read" if method in ("GET", "HEAD", "OPTIONS") else "write")


def authenticate() -> None:
    if request.endpoint is None or request.blueprint == "api-docs":
        return
    if needed := needed_role(current_app.view_functions[request.endpoint], request.method):
        require(needed)


def require(needed: str) -> None:
    """Sets `g.key_id`, `g.workspace` and `g.role`."""
    caller = _caller()
    g.key_id, g.workspace, g.role = caller.key_id, caller.workspace, caller.role
    _limit_rate(caller)
    if _RANKS.index(caller.role) < _RANKS.index(needed):
        wanted = (
            "the server's own key (TERMLOOM_API_KEY)" if needed == OPERATOR else f"a key with {needed} rights"
        )
        raise Forbidden("forbidden", f"This call needs {wanted}, and yours has {caller.role} rights.")


def chosen_workspace(name: str | None) -> str:
    """The caller's workspace. The operator may name any other."""
    if name not in (None, g.workspace) and g.role != OPERATOR:
        raise Forbidden(
            "forbidden", "Only the server's own key (TERMLOOM_API_KEY) may name another workspace."
        )
    return name or g.workspace


def presents(key: SecretStr | None) -> bool:
    return key is not None and hmac.compare_digest(
        _secret().encode(), key.get_secret_value().strip().encode()
    )


def _secret() -> str:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthorized("missing_key", "Send an API key in the header `Authorization: Bearer KEY`.")
    return secret.strip()


def _caller() -> Caller:
    if presents(backends().settings.api_key):
        return Caller(OPERATOR, DEFAULT_WORKSPACE, OPERATOR)
    secret = _secret()
    with reading() as session:
        if key := find_key(session, secret):
            return Caller(key.id, key.workspace, key.role)
    raise Unauthorized("invalid_key", "The API key is unknown or revoked. Check TERMLOOM_API_KEY.")


def _limit_rate(caller: Caller) -> None:
    rate = backends().settings.max_requests_per_second
    if pause := backends().broker.seconds_until_allowed(caller.key_id, rate, _BURST_SECONDS):
        raise TooManyRequests(
            "rate_limited",
            f"A key may make {rate:g} requests a second. Slow down, "
            "or raise TERMLOOM_MAX_REQUESTS_PER_SECOND.",
            retry_after=math.ceil(pause),
        )
