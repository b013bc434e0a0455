"""Reads a JSON body. What is past a limit is refused before it costs memory, or a schema's pass over it."""

import re
from typing import Any

import orjson

from termloom_shared import exact_json
from termloom_shared.errors import InvalidInput, LimitExceeded, Malformed
from termloom_shared.settings import Settings

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_FULL_LISTS = 10  # A body's values, all told, may make up this many.


def parse_body(body: bytes, settings: Settings) -> Any:
    if b"\\u0000" in body and _ESCAPED_NUL.search(body):
        raise nul_error()
    if _has_more_values(body, _FULL_LISTS * settings.max_list_items):
        raise _too_long(settings)
    try:
        value = exact_json.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise Malformed("malformed_json", f"The body is not valid JSON in UTF-8: {error}.") from error
    _check_shape(value, settings)
    return value


def nul_error() -> InvalidInput:
    # No name or term holds one, and PostgreSQL cannot store it.
    return InvalidInput("invalid_request", "The request holds a NUL character. Remove it.")


def _has_more_values(body: bytes, most: int) -> bool:
    def separators(text: bytes) -> int:
        return text.count(b",") + text.count(b"[") + text.count(b"{")

    # A value has at most two strings: itself and its name.
    return separators(body) > most and separators(_STRING.sub(b"", body, count=2 * most + 2)) > most


def _check_shape(value: Any, settings: Settings) -> None:
    containers, depth = [value] if type(value) in (dict, list) else [], 0
    while containers:
        if (depth := depth + 1) > settings.max_json_depth:
            raise LimitExceeded(
                "json_too_deep",
                f"The body is nested more than {settings.max_json_depth} deep. Flatten it, "
                "or raise TERMLOOM_MAX_JSON_DEPTH.",
            )
        if max(map(len, containers)) > settings.max_list_items:
            raise _too_long(settings)
        items = (item for one in containers for item in (one.values() if type(one) is dict else one))
        containers = [item for item in items if type(item) in (dict, list)]


def _too_long(settings: Settings) -> LimitExceeded:
    return LimitExceeded(
        "list_too_long",
        f"A list holds up to {settings.max_list_items:,} items, and a body {_FULL_LISTS} times as many. "
        "Send several requests, or raise TERMLOOM_MAX_LIST_ITEMS.",
    )
