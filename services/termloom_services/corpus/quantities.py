"""Numbers and dates in documents' `meta`, as people and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal

import regex

ISO_DATE = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:[T ]\d.*)?)?)?$")

_PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_CURRENCY = regex.compile(r"^([-+]?)\p{Sc}\s*|\s*\p{Sc}$")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")  # As in accounts.
# By the decimal mark. Groups have three digits or, in India, two before the last.
_GROUPED = {
    mark: re.compile(rf"[-+]?(?:\d+|[1-9]\d{{0,2}}([{other}'’\s])(?:\d{{2,3}}\1)*\d{{3}})(?:\{mark}\d+)?")
    for mark, other in (".,", ",.")
}
_DAY_ZERO = date(1899, 12, 30)  # Of spreadsheets.
_SERIAL_DAYS = 25569, 73051  # The years 1970 to 2099. Other numbers are more likely something else.


def plain_number(text: str) -> Decimal | None:
    return Decimal(text) if _PLAIN.fullmatch(text) else None


def number_readings(text: str) -> dict[str, Decimal]:
    """The number with a decimal point and with a decimal comma, as far as it can be read so."""
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    text = _CURRENCY.sub(r"\1", text.replace("−", "-"))
    return {
        mark: Decimal(re.sub(rf"[^-\d{mark}]", "", text).replace(mark, "."))
        for mark, pattern in _GROUPED.items()
        if pattern.fullmatch(text)
    }


def iso_moment(text: str) -> str | None:
    """Of an ISO date, one without hyphens, or a spreadsheet's serial number."""
    if ISO_DATE.match(text):
        return text.replace(" ", "T", 1)
    if re.fullmatch(r"(?:19|20)\d{6}", text):
        with suppress(ValueError):
            return date.fromisoformat(text).isoformat()
    days = plain_number(text.replace(",", ".")) if re.match(r"\d{5}(?:$|[.,])", text) else None
    if days is None or not _SERIAL_DAYS[0] <= days < _SERIAL_DAYS[1]:
        return None
    day, second = divmod(round(days * 86400), 86400)
    clock = f"T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}" if second else ""
    return f"{_DAY_ZERO + timedelta(day)}{clock}"
