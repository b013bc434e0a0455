"""orjson, for values that may hold users' integers. By itself it rounds or refuses those beyond 64 bits."""

import json
import re
from typing import Any

import orjson

_DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_RUN = b"0" * 19
_LONG_INTEGER = re.compile(rb"(?:^|[:,\[])\s*-?0{19,}(?:\.0+)?\s*(?:$|[,\]}])")


def loads(encoded: str | bytes) -> Any:
    value = orjson.loads(encoded)
    # Looking for a fixed string is many times faster than the pattern.
    zeroed = (encoded.encode() if isinstance(encoded, str) else encoded).translate(_DIGITS_TO_ZEROS)
    is_rounded = _LONG_RUN in zeroed and _LONG_INTEGER.search(zeroed)
    return json.loads(encoded, parse_float=decimal_number) if is_rounded else value


def decimal_number(text: str) -> int | float:
    """Some programs write every integer with ".0"."""
    whole = re.fullmatch(r"(-?[0-9]{19,})\.0+", text)
    return int(whole[1]) if whole else float(text)


def dumps(value: Any, option: int = 0, **options: Any) -> bytes:
    try:
        return orjson.dumps(value, option=option, **options)
    except orjson.JSONEncodeError as error:
        if "64-bit" not in str(error):
            raise
        return orjson.dumps(_spelt_out(value), option=option, **options)


def _spelt_out(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spelt_out(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_spelt_out, value))
    return orjson.Fragment(str(value)) if type(value) is int else value
