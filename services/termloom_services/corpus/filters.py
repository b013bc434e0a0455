"""The filter on documents' `meta`, as in {"source": ["a", "b"], "year": {"gte": 2020}}."""

import operator
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.corpus.quantities import ISO_DATE, iso_moment, number_readings, plain_number
from termloom_shared import exact_json
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

Test = Callable[[Any], bool]
Comparison = Callable[[Any, Any], bool]

_COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_DATE = re.compile(
    r"\d{1,4}([./-])\d\d?\1\d{1,4}\b|(?:\w{3,9}, )?(?:\d\d?[. -]+\w{3,9}\.?|\w{3,9}\.? \d\d?,)[ -]\d{4}\b"
)
_DATE_FIELD = re.compile(
    r"(?<![a-z])(?:date|datum|fecha|day|timestamp|created|updated|modified|published)(?![a-z])|[_ ]at$"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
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
        verdicts = np.array([matches(exact_json.loads(meta or "{}")) for meta in distinct.to_pylist()], bool)
        result[start : start + len(metas)] = verdicts[pc.index_in(metas, distinct).to_numpy()]
    return result


def meta_test(where: Json) -> Callable[[Json], bool]:
    """Raises if the filter is malformed."""
    if not isinstance(where, dict):
        raise _invalid("The filter is not a JSON object.")
    # Bounds come last, so that a document which is ruled out anyway need not be comparable.
    conditions = sorted(where.items(), key=lambda item: isinstance(item[1], dict))
    tests = [(name, _test(name, condition)) for name, condition in conditions]
    return lambda meta: all(any(map(test, _values(meta, name))) for name, test in tests)


def _values(meta: Any, path: str) -> list[Any]:
    if not isinstance(meta, dict):
        return [None]
    outer, dot, inner = path.partition(".")
    if dot and path not in meta:
        return [value for item in _values(meta, outer) for value in _values(item, inner)]
    if path not in meta:  # Tables of one corpus may spell a header differently.
        path = next((name for name in meta if name.casefold() == path.casefold()), path)
    value = meta.get(path)
    return (value or [None]) if isinstance(value, list) else [value]


def _test(name: str, condition: Any) -> Test:
    if isinstance(condition, dict):
        return _Bounds(name, condition).hold
    choices = condition if isinstance(condition, list) else [condition]
    if any(isinstance(choice, dict | list) for choice in choices):
        raise _invalid(f"The list for {name!r} holds more than plain values.")
    wanted = set(map(_spelling, choices))
    numbers = {plain_number(one) for one in wanted if one} - {None}
    days = {one for one in wanted if one and len(one) == 10 and ISO_DATE.match(one)}

    def is_wanted(value: Any) -> bool:
        if (text := _spelling(value)) in wanted or not text:
            return text in wanted
        if days and iso_moment(text) in days:
            return True
        # Plain digits are compared as they are spelt, since 007 and 1.10 may be codes.
        readings = number_readings(text) if numbers and plain_number(text) is None else {}
        verdicts = {number in numbers for number in readings.values()}
        if len(verdicts) > 1:
            raise _ambiguous_number(name, text)
        return True in verdicts

    return is_wanted


class _Bounds:
    """A value without a digit, such as "n/a", counts as missing. Any other is compared, or is an error."""

    def __init__(self, name: str, condition: Json) -> None:
        if not condition or set(condition) - set(_COMPARISONS):
            raise _invalid(
                f"The condition on {name!r} needs one or more of gt, gte, lt and lte, and nothing else."
            )
        self._name = name
        self._bounds = [(_COMPARISONS[how], _spelling(bound) or "") for how, bound in condition.items()]
        self._numbers = [
            (holds, Decimal(bound)) for holds, bound in self._bounds if plain_number(bound) is not None
        ]
        if any(plain_number(bound) is None and not ISO_DATE.match(bound) for _, bound in self._bounds):
            raise _invalid(f"The bounds of {name!r} must be numbers or ISO dates, such as 2020-12-31.")
        self._are_dates = len(self._numbers) < len(self._bounds)
        # A year bounds a date, even one that is stored as a number.
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
        self._are_years = bool(_DATE_FIELD.search(words)) and all(
            _YEAR.fullmatch(one) for _, one in self._bounds
        )
        self._has_decimal_commas = False
        self._unsure = ""  # A value such as 1.200 that would be on the other side if those were thousands.

    def hold(self, value: Any) -> bool:
        if isinstance(value, dict | list):
            raise _ambiguous(
                "not_comparable", self._name, str(value), "Name a field inside it, as in author.age"
            )
        text = (_spelling(value) or "").strip()
        if not any(map(str.isdigit, text)):
            return False
        is_date = (len(text) > 4 and ISO_DATE.match(text)) or _DATE.match(text)
        if is_date or self._are_dates or (self._are_years and plain_number(text) and len(text) > 4):
            return self._holds_date(text)
        return self._holds_number(text, isinstance(value, str))

    def _holds_number(self, text: str, is_string: bool) -> bool:
        plain = plain_number(text)
        if plain is not None and not (is_string and text[-4:-3] == "."):
            return self._within(plain)
        verdicts = {mark: self._within(number) for mark, number in number_readings(text).items()}
        if plain is not None:
            verdicts["."] = self._within(plain)
        if not verdicts:
            raise _ambiguous_number(self._name, text)
        self._has_decimal_commas |= "." not in verdicts
        if len(set(verdicts.values())) > 1:
            if plain is None:
                raise _ambiguous_number(self._name, text)
            self._unsure = text
        if self._unsure and self._has_decimal_commas:
            raise _ambiguous_number(self._name, self._unsure)
        return verdicts["."] if "." in verdicts else verdicts[","]

    def _within(self, number: Decimal) -> bool:
        return all(holds(number, bound) for holds, bound in self._numbers)

    def _holds_date(self, text: str) -> bool:
        if not (moment := iso_moment(text)):
            advice = "Upload the documents with ISO dates, such as 2020-12-31, or list the values to match"
            raise _ambiguous("ambiguous_date", self._name, text, advice)
        verdicts = [_compare_dates(holds, moment, self._edge(bound)) for holds, bound in self._bounds]
        if None in verdicts and False not in verdicts:
            advice = "It may lie on either side of the bound, so give one that is no finer"
            raise _ambiguous("ambiguous_date", self._name, text, advice)
        return all(verdicts)

    def _edge(self, bound: str) -> str:
        if not (edge := iso_moment(bound)):
            raise _invalid(
                f"{self._name!r} holds dates, so its bounds must be ISO dates, such as 2020-12-31."
            )
        return edge


def _compare_dates(holds: Comparison, moment: str, edge: str) -> bool | None:
    """A bound stands for its whole year, month or day. None if the bound cuts through the value's."""
    if len(edge) > 10 and len(moment) > 10:
        with suppress(ValueError):
            one, other = datetime.fromisoformat(moment), datetime.fromisoformat(edge)
            if one.tzinfo and other.tzinfo:
                return holds(one, other)
    if len(moment) >= len(edge) or not edge.startswith(moment):
        return holds(moment[: len(edge)], edge)
    # A day or a time means its beginning.
    last = "" if len(moment) >= 10 else "0000-12-31T23:59:59"
    ends = (moment + end[len(moment) :] for end in ("0000-01-01T00:00:00.000000", last) if end)
    verdicts = {holds(end[: len(edge)], edge) for end in ends}
    return verdicts.pop() if len(verdicts) == 1 else None


def _spelling(value: Any) -> str | None:
    """A CSV file and a command line have only strings, so 2020 equals "2020" and true equals "true"."""
    if value is None:
        return None
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return orjson.dumps(value).decode().removesuffix(".0") if isinstance(value, bool | float) else str(value)


def _ambiguous_number(name: str, text: str) -> InvalidInput:
    advice = "Upload the documents with plain numbers, such as 1200.75, or list the values as they are spelt"
    return _ambiguous("ambiguous_number", name, text, advice)


def _ambiguous(code: str, name: str, text: str, advice: str) -> InvalidInput:
    return InvalidInput(
        code, f"A document's {name!r} is {text[:40]!r}, which cannot be compared safely. {advice}."
    )


def _invalid(cause: str) -> InvalidInput:
    return InvalidInput(
        "invalid_filter", f'{cause} A filter looks like {{"source": ["a", "b"], "year": {{"gte": 2020}}}}.'
    )
