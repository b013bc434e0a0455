"""Lists as `{items, next}`, with opaque cursors."""

import base64
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import orjson
from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute, Session

from termloom_shared.errors import Conflict, InvalidInput
from termloom_shared.plain import Json, digest

T = TypeVar("T")


def encode_cursor(position: Any) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(position)).decode().rstrip("=")


def decode_cursor(cursor: str, kind: type[T]) -> T:
    try:
        position = orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
    except ValueError:
        position = None
    storable = 0 <= position < 2**31 if type(position) is int else "\0" not in str(position)
    if type(position) is not kind or not storable:
        raise invalid_cursor()
    return position


def page(
    session: Session,
    records: Select[Any],
    order: InstrumentedAttribute[Any],
    query: Json,
    describe: Callable[[Any], Any] = lambda record: record,
    descending: bool = False,
) -> Json:
    """One page of `records`, by a column that is unique among them. `query` is a loaded `PageQuery`."""
    if query["cursor"]:
        last = decode_cursor(query["cursor"], order.type.python_type)
        records = records.where(order < last if descending else order > last)
    found = session.scalars(
        records.order_by(order.desc() if descending else order).limit(query["limit"] + 1)
    ).all()
    shown = found[: query["limit"]]
    following = encode_cursor(getattr(shown[-1], order.key)) if len(found) > len(shown) else None
    return {"items": [describe(record) for record in shown], "next": following}


def page_by_key(keys: Iterable[str], query: Json) -> Json:
    """One page of keys that are not in the database, sorted."""
    last = decode_cursor(query["cursor"], str) if query["cursor"] else ""
    later = sorted(key for key in keys if key > last)
    shown = later[: query["limit"]]
    return {"items": shown, "next": encode_cursor(shown[-1]) if len(later) > len(shown) else None}


def page_by_offset(total: int, query: Json, describe: Callable[[slice], Iterable[Any]], version: Any) -> Json:
    """One page of a list of `total` items that is not in the database.

    `version` is any JSON value that changes when the list does. A cursor holds for one version.
    """
    start, stamp = 0, digest(version)[:16]
    if query["cursor"]:
        if not (parts := re.fullmatch(r"([0-9a-f]{16}):([0-9]{1,10})", decode_cursor(query["cursor"], str))):
            raise invalid_cursor()
        if parts[1] != stamp:
            detail = "The list has changed since the last page. Start again without a cursor, or export it."
            raise Conflict("list_changed", detail)
        start = int(parts[2])
    end = start + query["limit"]
    following = encode_cursor(f"{stamp}:{end}") if end < total else None
    return {"items": list(describe(slice(start, end))), "next": following}


def invalid_cursor() -> InvalidInput:
    return InvalidInput(
        "invalid_cursor", "The cursor is not one that this list gave. Start again without it."
    )
