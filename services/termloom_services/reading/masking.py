"""Replaces e-mail addresses, phone numbers and the user's own patterns by asterisks of the same length."""

import hmac
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import regex

from termloom_services.languages.scripts import UNSPACED
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.plain import PART_MARK

Spans = Iterator[tuple[int, int]]

_NAME, _HOST = (rf"[[\w{signs}]--[{UNSPACED}ー]]" for signs in (r".%+'\-", r"\-"))
_EMAIL = regex.compile(rf"(?<!{_NAME}){_NAME}++[@＠]{_HOST}++(?:\.{_HOST}++)++", regex.V1)
_DASHES = str.maketrans("‐‑‒–−\xa0\u202f", "-----  ")
_UUID = r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"
_ISO_MOMENT = r"[12]\d{3}-[01]\d-[0-3]\d(?!-?\d)(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[+-]\d\d:?\d\d)?)?"
_PHONE = regex.compile(
    r"(?<![0-9A-Za-z]|(?<!\d{6})\d[.,])(?:"
    rf"(?:{_UUID}|{_ISO_MOMENT})(*SKIP)(*FAIL)"
    r"|(?:\(?\+|00)\d{1,3}\)?(?:(?! / 0)[ .\-/]{0,3}\(?\d{1,4}\)?){2,8}"  # +49 (0)30 123456
    r"|\(?0\d{1,4}\)?(?:(?! / 0)[ .\-/]{0,3}\d{2,8}){1,5}"  # 030/123456, 01 23 45 67 89
    r"|(?:1[ .-]?)?(?:\(\d{2,3}\) ?|\d{3}[ .-])(?:\d{3,5}[ .-]\d{4}|\d{7})"  # (415) 555-2671, 138 1234 5678
    r"|\d{3}(?: \d\d){3}|[6-9]\d\d[ -]?\d{3}[ -]?\d{3}(?<!000)(?!\d)|[89]\d \d{3} \d\d \d\d"  # Spain.
    r"|[6-9]\d{4}[ -]\d{5}(?<!000)|8 ?\(?\d{3}\)?[ -]?\d{3}[ -]\d\d[ -]\d\d"  # India, Russia.
    r"|\d{10,11}|[2-9]\d\d-\d{4}(?<!00)"  # Unlike the range 500-1000.
    r")(?!\d)"
)
_DATE = regex.compile(r"\d\d?[./-]\d\d?[./-](?:\d\d){1,2}\b(?![./-]\d)|0\.\d+$")
_COUNT = regex.compile(r"\{([\d\s]*\d)")
_MOST_REPEATS = 1_000_000


def _emails(text: str) -> Spans:
    if "@" in text or "＠" in text:
        yield from (found.span() for found in _EMAIL.finditer(text))


def _phones(text: str) -> Spans:
    for found in _PHONE.finditer(text if text.isascii() else text.translate(_DASHES)):
        if sum(map(str.isdigit, found[0])) >= 7 and not _DATE.match(found[0]):
            yield found.span()


_BUILT_IN = {"email": _emails, "phone": _phones}


def _user_pattern(pattern: str) -> Callable[[str], Spans]:
    try:
        # The compiler unrolls counted repeats, so nested ones can take all memory.
        if (
            math.prod(max(int("".join(count.split())), 1) for count in _COUNT.findall(pattern))
            > _MOST_REPEATS
        ):
            raise regex.error("its counts multiply to over a million")
        compiled = regex.compile(pattern)
    except (regex.error, ValueError, RecursionError, OverflowError) as error:
        raise InvalidInput(
            "invalid_pattern", f"The mask pattern {pattern!r} is no usable regular expression: {error}."
        ) from error

    def spans(text: str) -> Spans:
        try:
            yield from (found.span() for found in compiled.finditer(text, timeout=1 + len(text) / 1e6))
        except TimeoutError as error:
            raise LimitExceeded(
                "pattern_too_slow",
                f"The mask pattern {pattern!r} backtracks too long, so reading stopped. "
                "Take out repeats inside repeats, such as (a+)+.",
            ) from error

    return spans


class Mask:
    """A corpus's rules for hiding personal data, ready to apply."""

    def __init__(self, kinds: Sequence[str], patterns: Sequence[str], key: str = "") -> None:
        """`key` is the corpus's secret, without which a masked id could be found by trying all numbers."""
        if unknown := sorted(set(kinds) - set(_BUILT_IN)):
            raise InvalidInput("unknown_mask", f"There is no mask {unknown[0]!r}. Choose email or phone.")
        self._key = key.encode()
        self._finders = [*(_BUILT_IN[kind] for kind in kinds), *map(_user_pattern, patterns)]

    def text(self, text: str) -> str:
        pieces, done = [], 0
        for start, end in sorted(span for find in self._finders for span in find(text)):
            if end > done:
                pieces += [text[done:start], "*" * (end - max(start, done))]
                done = end
        return "".join([*pieces, text[done:]])

    def id(self, id: str) -> str:
        """Different ids stay different, and the same id stays the same. So do the parts of a long file."""
        whole, mark, part = id.rpartition(PART_MARK)
        if mark and part.isdecimal() and len(part) < 7:
            return self.id(whole) + mark + part
        if (masked := self.text(id)) == id:
            return id
        return f"{masked}#{hmac.digest(self._key, id.encode(errors='replace'), 'sha256').hex()[:16]}"

    def value(self, value: Any) -> Any:
        """Masks every string and number of a JSON value."""
        if isinstance(value, dict):
            return {self.text(key): self.value(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.value(inner) for inner in value]
        if value is None or isinstance(value, bool):
            return value
        masked = self.text(str(value))
        return value if masked == str(value) else masked
