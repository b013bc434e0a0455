"""Finds out whose request this is, and whether their key allows it."""

import hmac
from collections.abc import Callable
from typing import Any, TypeVar

from flask import current_app, g, request

from termloom_api.context import backends, reading
from termloom_shared.errors import Forbidden, Unauthorized
from termloom_shared.records.access import DEFAULT_WORKSPACE, ROLES, find_key

View = TypeVar("View", bound=Callable[..., Any])


def needs(role: str | None) -> Callable[[View], View]:
    """Overrides the rule that GET needs a read key and the rest a write key. None makes a route public."""

    def mark(view: View) -> View:
        view.needed_role = role  # type: ignore[attr-defined]
        return view

    return mark


def authenticate() -> None:
    """Sets `g.workspace` and `g.role`."""
    if request.endpoint is None or request.blueprint == "api-docs":
        return
    usual = "read" if request.method in ("GET", "HEAD", "OPTIONS") else "write"
    needed = getattr(current_app.view_functions[request.endpoint], "needed_role", usual)
    if needed is None:
        return
    g.workspace, g.role = _holder()
    if ROLES.index(g.role) < ROLES.index(needed):
        raise Forbidden(
            "forbidden", f"This call needs a key with {needed} rights, and yours has {g.role} rights."
        )


def _holder() -> tuple[str, str]:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    secret = secret.strip()
    if scheme.lower() != "bearer" or not secret:
        raise Unauthorized("missing_key", "Send an API key in the header `Authorization: Bearer KEY`.")
    own = backends().settings.api_key
    if own and hmac.compare_digest(secret.encode(), own.get_secret_value().encode()):
        return DEFAULT_WORKSPACE, "admin"
    with reading() as session:
        if key := find_key(session, secret):
            return key.workspace, key.role
    raise Unauthorized("invalid_key", "The API key is unknown or revoked. Check TERMLOOM_API_KEY.")
