"""Finds e-mail addresses and phone numbers, in time that is linear in the text."""

import re
from collections.abc import Iterator

import regex

from termloom_services.languages.scripts import UNSPACED

Spans = Iterator[tuple[int, int]]

# What an earlier mask has left counts as part of an address, so that the order of masks does not matter.
# Groups repeat only so often: `regex` takes quadratic time over a long run of them.
_NAME, _LABEL = (rf"(?:[[\w{signs}]--[{UNSPACED}ー]]++|\*{{3,}}+){{1,16}}+" for signs in (r".%+'’&\-", r"\-"))
_GLUED = rf"[{UNSPACED}ー]"
_USUAL_DOMAIN = r"(?:(?i:com|org|net|edu|gov|cn|jp)(?![A-Za-z])|中[国國]|公司|网络|香港|台[湾灣]|日本|ไทย)"
# Read from the @ leftwards. Where no space marks the start of a name, it is taken to be a long one.
_LOCAL_PART = regex.compile(
    rf'(?r)"[^"@\n]{{1,64}}"'
    rf"|(?:{_NAME})?(?:[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー]{{1,8}}+|{_GLUED}{{1,24}}+)(?:(?=[._+-]){_NAME})?"
    rf"|(?:{_NAME} (?=\.\w)){{0,8}}+{_NAME}",
    regex.V1,
)
_HOST = regex.compile(
    rf"(?:{_LABEL}|{_GLUED}++){{1,16}}+(?:"
    rf"(?:(?:\.|。(?={_USUAL_DOMAIN})| \.(?=[a-z])| ?\.\s(?=(?:com|org|net|edu|gov)\b))"
    rf"(?:{_LABEL}|{_GLUED}{{1,20}}+(?=\.\w)|{_USUAL_DOMAIN})){{1,127}}+"
    rf"|\.{_GLUED}{{2,6}}|\.\n[a-z]{{2,6}}\b|\s[a-z][a-z0-9-]*+\.{_USUAL_DOMAIN})"
    r"|\[(?:IPv6:)?[\p{AHex}.:]{7,45}\]",
    regex.V1,
)
# With a space beside it, an @ may well be the word "at" or start a user's handle.
_AT = re.compile(r"@(?:(?<! @)|(?=\s))\s?")
_NAMED_HOST = regex.compile(r"[^.]*(?:\. ?[\p{L}\d-]+ ?)*\. ?(?:\p{Ll}{2,}|\p{Lu}{2,}|\p{Lo}+)")
_SPELT_OUT = re.compile(r"(?<![\w.+-])[\w.+-]+ (?:at|AT) [\w-]+(?: (?:dot|DOT) [\w-]+)+")

_UUID = r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"
_ISO_MOMENT = r"[12]\d{3}-[01]\d-[0-3]\d(?!-?\d)(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[+-]\d\d:?\d\d)?)?"
_APART = r"(?<![0-9A-Za-z]|(?<!\d{6})\d[.,])"
_AFTER_CUE = r"(?<=(?i:t[eé]l|phone|fon|fono|fax|mobile?|cell|call|handy|whatsapp|sms|\bmob|\bph|\btlf))"
# Digits that follow other letters are mostly codes and hashes, so they have to look the part.
_AFTER_WORD = (
    r"(?<=(?<![0-9A-Za-z])(?!(?:[A-Fa-f]+|[A-Z]{2})[\d(+])[A-Za-z]++)"
    r"(?=\+(?:[ .\-/()]{0,2}\d){10}|1[2-9]\d{9}"
    r"|\(?[2-9]\d\d\)?[ .-]?\d{3}[ .-]?\d{4}|(?<=[a-z])0[1-9](?:[ /-]?\d){8})"
)
_PHONE = regex.compile(
    rf"{_APART}(?:{_UUID}|{_ISO_MOMENT})(*SKIP)(*FAIL)"
    rf"|(?=[\d(+])(?:{_APART}|{_AFTER_CUE}|{_AFTER_WORD})(?:"
    # +49 (0)30 123456
    r"(?:\(?\+|00)\d{1,3}\)?(?:(?! / 0)[ .\-/]{0,3}(?:\(?\d{1,4}\)?|\( \d{1,4} \))){2,8}"
    r"|\(?0\d{1,4}\)?(?:(?! / 0)[ .\-/]{0,3}\d{2,8}){1,5}"  # 030/123456, 01 23 45 67 89
    # (415) 555-2671, 138 1234 5678
    r"|(?:1[ .-]?)?(?:\(\d{2,3}\)[ -]?|\d{3}(?:[ .]|- ?))(?:\d{3,5}(?:[ .]|- ?)\d{4}|\d{7})"
    r"|[2-9]\d\d ?[-/_·] ?[2-9]\d\d ?[-_·] ?\d{4}"  # 415/555-2671, 415_555_2671
    r"|\d{3}(?: \d\d){3}|[6-9]\d\d[ -]?\d{3}[ -]?\d{3}(?<!000)(?!\d)|[89]\d \d{3} \d\d \d\d"  # Spain.
    r"|[6-9]\d{4}[ -]\d{5}(?<!000)|8 ?\(?\d{3}\)?[ -]?\d{3}[ -]\d\d[ -]\d\d"  # India, Russia.
    r"|\d{10,11}|[2-9]\d\d-\d{4}(?<!00)"  # Unlike the range 500-1000.
    r")(?!\d)"
)
_DATE = regex.compile(r"\d\d?[./-]\d\d?[./-](?:\d\d){1,2}\b(?![./-]\d)|0\.\d+$")
_SEVEN_DIGITS = re.compile(r"\d(?:[ .\-/()_·\n]{0,5}\d){6,}")
_CONTEXT = 40  # Longer than a UUID.
_MOST_DIGITS = 13


def emails(text: str) -> Spans:
    for at in _AT.finditer(text) if "@" in text else ():
        before = at.start() - text[at.start() - 1 : at.start()].isspace()
        host, name = _HOST.match(text, at.end()), _LOCAL_PART.match(text, 0, before)
        if host and name and (at.end() - before == 1 or _NAMED_HOST.fullmatch(host[0][:255])):
            yield name.start(), host.end()
    if " dot " in text or " DOT " in text:
        yield from (found.span() for found in _SPELT_OUT.finditer(text))


def phones(text: str) -> Spans:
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
        if _digits(found[0]) >= 7 and not _DATE.match(found[0]):
            yield found.span()


def _is_wrapped(text: str, start: int, end: int) -> bool:
    """Unlike a column of numbers, or a number above a list's item."""
    lines = text[start:end].split("\n")
    if len(lines) != 2 or all(line.isdigit() for line in lines) or _digits(text[start:end]) > _MOST_DIGITS:
        return False
    return len(lines[1]) > 2 or (not text.startswith((". ", ") "), end) and not lines[1].endswith(")"))


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))
