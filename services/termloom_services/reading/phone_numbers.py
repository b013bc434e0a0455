"""Finds phone numbers, in time that is linear in the text."""

import re
from collections.abc import Iterator

import regex

Spans = Iterator[tuple[int, int]]

_UUID = r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"
_ISO_MOMENT = r"[12]\d{3}-[01]\d-[0-3]\d(?!-?\d)(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[+-]\d\d:?\d\d)?)?"
_DAY, _MONTH, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_DATE = (
    rf"(?:{_DAY}[./-]{_MONTH}|{_MONTH}[./-]{_DAY})[./-](?:{_YEAR}|\d\d)"
    rf"|{_DAY} {_MONTH} {_YEAR}(?! \d)|{_DAY} \. {_MONTH} \. {_YEAR}"
)
_SPAN_OF_TIME = (
    rf"(?:{_DATE})(?: ?- ?(?:{_DATE}))?|{_MONTH}[./]{_YEAR} ?- ?{_MONTH}[./]{_YEAR}"
    r"|0\d\.[0-5][05] ?- ?[0-2]\d\.[0-5][05]|0[5-9][03]0-[12]\d[03]0"
)
_NO_NUMBER = (
    rf"{_UUID}|{_ISO_MOMENT}|\(?(?:{_SPAN_OF_TIME})(?![./-]?\d)|[0-2]?\d:[0-5]\d(?!\d)"
    r"|(?<=IS[BS]N(?:-1[03])?:? ?)\d[\d-]{7,16}|97[89](?:-?\d){10}(?!\d)"
    r"|10\.\d{4,5}/[A-Za-z\d.()/-]+|0000-000\d-\d{4}-\d{3}[\dX]"  # DOI, ORCID
    r"|0\.\d+(?![./-]?\d)|\+(?:\d\.\d{1,8}|\d\d\.\d{1,6}|\d{4,}\.\d\d)(?![ ./-]?\d)"  # Unlike +1.4155550134.
)
_CUE = r"(?i:t[eé]l|phone|fon|fono|fax|mobile?|cell|call|handy|whatsapp|sms|\bmob|\bph|\btlf)"
_APART = r"(?<![0-9A-Za-z]|(?<!\d{6})\d[.,])"
# Digits that follow other letters are mostly codes and hashes, so they have to look the part.
_AFTER_WORD = (
    r"(?<=(?<![0-9A-Za-z])(?![A-Fa-f]++\d++[A-Fa-f]|[A-Z]{2}\d{10})[A-Za-z]++)"
    r"(?=\+(?:[ .\-/()]{0,2}\d){10}|1[2-9]\d{9}"
    r"|\(?[2-9]\d\d\)?[ .-]?\d{3}[ .-]?\d{4}|(?<=[a-z])0[1-9](?:[ /-]?\d){8})"
)
_LONG = r"(?=(?:[ .\-/()]{0,3}\d){8})"
_PHONE = regex.compile(
    rf"(?=[\d(+])(?:{_APART}(?:{_NO_NUMBER})(*SKIP)(*FAIL)|(?:{_APART}|(?<={_CUE})|{_AFTER_WORD})(?:"
    # +49 (0)30 123456
    rf"(?:\(?\+|\+ (?=\d\d? ?\d{_LONG}|\d\d? \( ?0)|\(?00 ?{_LONG})[1-9]\d{{0,2}}\)?"
    r"(?:(?! / 0)[ .\-/]{0,3}(?:\(?\d{1,4}\)?|\( \d{1,4} \))){2,8}"
    r"|\(?0[1-9]\d{0,3}\)?(?:(?! / 0)[ .\-/]{0,3}\d{2,8}){1,5}(?:-\d)?"  # 030/123456, 01 23 45 67 89
    # (415) 555-2671, 138 1234 5678
    r"|(?:1[ .-]?)?(?:\( ?\d{2,3} ?\)[ -]?|\d{3}(?:[ .]|- ?))(?:\d{3,5}(?:[ .]|- ?)\d{4}|\d{7})"
    r"|[2-9]\d\d ?[-/_·] ?[2-9]\d\d ?[-_·] ?\d{4}"  # 415/555-2671, 415_555_2671
    r"|\d{3}(?: \d\d){3}|[6-9]\d\d[ -]?\d{3}[ -]?\d{3}(?<!000)(?!\d)|[89]\d \d{3} \d\d \d\d"  # Spain.
    r"|[6-9]\d{4}[ -]\d{5}(?<!000)|8 ?\(?\d{3}\)?[ -]?\d{3}[ -]\d\d[ -]\d\d"  # India, Russia.
    r"|\d{10,11}|[2-9]\d\d-\d{4}"
    r")(?!\d))"
)
_UNIT = (
    r" ?(?:[mµμk]g|mcg|m[lLm]|[ckn]m|[kMG]?Hz|[kM]Wh?|kcal|rpm|IU|bytes|AD|CE|BCE?|EUR|USD|euros|dollars)\b"
)
# Ranges of years, pages and doses, and amounts.
_QUANTITY = regex.compile(
    r"(?<!\b(?i:t[eé]l|(?:tele)?phone|telefon|fax|call)\b\D{0,12})"
    r"(?:(?:\d{3}-\d\d00|9\d\d-10\d\d|\d[05]0-1\d50)(?![\d-])|(?<=\((?:ca?\. )?)[5-9]\d\d-1\d{3}\))"
    rf"|(?:\d{{3}}-\d{{4}}|\d{{3}}(?: \d{{3}}){{2}})(?:{_UNIT}| ?[%€°](?! ?\d))"
    r"|(?<=[$€£¥])(?:\d{9}|\d{3}(?: \d{3}){2})"
)
_SEVEN_DIGITS = re.compile(r"\d(?:[ .\-/()_·\n]{0,5}\d){6,}")
_CONTEXT = 40  # Longer than a UUID.
_MOST_DIGITS = 13


def find_numbers(text: str) -> Spans:
    for start, end in _around_digits(text):
        piece = text[start:end]
        spans = list(_numbers(piece))
        if "\n" in piece:
            spans += (span for span in _numbers(piece.replace("\n", " ")) if _is_wrapped(piece, *span))
        yield from ((start + first, start + last) for first, last in spans)


def _around_digits(text: str) -> Spans:
    """The few places that are worth the slow pattern."""
    start = end = 0
    for found in _SEVEN_DIGITS.finditer(text):
        if found.start() - _CONTEXT > end:
            if end:
                yield start, end
            start = found.start() - _CONTEXT
        end = found.end() + _CONTEXT
    if end:
        yield start, end


def _numbers(text: str) -> Spans:
    for found in _PHONE.finditer(text):
        if _digits(found[0]) >= 7 and not _QUANTITY.match(text, found.start()):
            yield found.span()


def _is_wrapped(text: str, start: int, end: int) -> bool:
    """Unlike a column of numbers, or a number above a list's item."""
    lines = text[start:end].split("\n")
    if len(lines) != 2 or all(line.isdigit() for line in lines) or _digits(text[start:end]) > _MOST_DIGITS:
        return False
    return len(lines[1]) > 2 or (not text.startswith((". ", ") "), end) and not lines[1].endswith(")"))


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))
