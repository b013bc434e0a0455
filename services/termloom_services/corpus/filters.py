"""The filter on documents' `meta`, as in {"source": ["a", "b"], "year": {"gte": 2020}}."""

import math
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

Test = Callable[[Any], bool]

_COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:[T ]\d.*)?)?)?$")
_DATE = re.compile(
    r"\d{1,4}([./-])\d\d?\1\d{1,4}\b|(?:\w{3,9}, )?(?:\d\d?[. -]+\w{3,9}\.?|\w{3,9}\.? \d\d?,)[ -]\d{4}\b"
)
_ROWS_AT_ONCE = 2**16


def matching_sentences(text: Text, where: Json) -> np.ndarray:
    return np.repeat(matching_documents(text.documents, where), np.diff(text.tokens.document_starts))


def matching_rows(documents: pa.Table, rows: np.ndarray, where: Json) -> np.ndarray:
    return rows[matching_documents(documents.select(["meta"]).take(rows), where)] if where else rows


def matching_documents(documents: pa.Table, where: Json) -> np.ndarray:
    """Every field must match. A field that holds a list matches if one of its items does."""
    matches = meta_test(where)
    result = np.ones(len(documents), bool)
    for start in range(0, len(documents) if where else 0, _ROWS_AT_ONCE):
        metas = pc.fill_null(documents["meta"].slice(start, _ROWS_AT_ONCE), "{}")
        distinct = pc.unique(metas)
        verdicts = np.array([matches(orjson.loads(meta or "{}")) for meta in distinct.to_pylist()], bool)
        result[start : start + len(metas)] = verdicts[pc.index_in(metas, distinct).to_numpy()]
    return result


def meta_test(where: Json) -> Callable[[Json], bool]:
    """Raises if the filter is malformed."""
    if not isinstance(where, dict):
        raise _invalid("The filter is not a JSON object.")
    tests = [(name, _test(name, condition)) for name, condition in where.items()]
    return lambda meta: all(any(map(test, _values(meta, name))) for name, test in tests)


def _values(meta: Any, path: str) -> list[Any]:
    if not isinstance(meta, dict):
        return [None]
    outer, dot, inner = path.partition(".")
    if dot and path not in meta:
        return [value for item in _values(meta, outer) for value in _values(item, inner)]
    value = meta.get(path)
    return (value or [None]) if isinstance(value, list) else [value]


def _test(name: str, condition: Any) -> Test:
    if not isinstance(condition, dict):
        choices = condition if isinstance(condition, list) else [condition]
        if any(isinstance(choice, dict | list) for choice in choices):
            raise _invalid(f"The list for {name!r} holds more than plain values.")
        wanted = set(map(_spelling, choices))
        return lambda value: _spelling(value) in wanted
    if not condition or set(condition) - set(_COMPARISONS):
        raise _invalid(
            f"The condition on {name!r} needs one or more of gt, gte, lt and lte, and nothing else."
        )
    if not all(math.isfinite(_number(bound)) or _ISO_DATE.match(str(bound)) for bound in condition.values()):
        raise _invalid(f"The bounds of {name!r} must be numbers or ISO dates, such as 2020-12-31.")

    def is_within(value: Any) -> bool:
        if isinstance(value, str) and _DATE.match(value) and not _ISO_DATE.match(value):
            raise InvalidInput(
                "ambiguous_date",
                f"A document's {name!r} is {value[:40]!r}. Only ISO dates, such as 2020-12-31, can be "
                "compared: upload the documents with those, or list the values to match.",
            )
        return all(_compare(_COMPARISONS[how], value, bound) for how, bound in condition.items())

    return is_within


def _spelling(value: Any) -> str | None:
    """A CSV file and a command line have only strings, so 2020 equals "2020" and true equals "true"."""
    if value is None:
        return None
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return orjson.dumps(value).decode().removesuffix(".0") if isinstance(value, bool | float) else str(value)


def _compare(holds: Callable[[Any, Any], bool], value: Any, bound: Any) -> bool:
    if not isinstance(value, str | int | float):
        return False
    number, limit = _number(value), _number(bound)
    if math.isfinite(number) and math.isfinite(limit):
        return holds(number, limit)
    moment, edge = (str(one).replace(" ", "T", 1) for one in (value, bound))
    return bool(_ISO_DATE.match(moment) and _ISO_DATE.match(edge)) and holds(moment[: len(edge)], edge)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _invalid(cause: str) -> InvalidInput:
    return InvalidInput(
        "invalid_filter", f'{cause} A filter looks like {{"source": ["a", "b"], "year": {{"gte": 2020}}}}.'
    )
