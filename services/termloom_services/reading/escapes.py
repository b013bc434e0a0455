"""Spells out what escapes, invisible characters and variant forms hide from a pattern. Keeps the offsets."""

import html
import unicodedata
from array import array
from bisect import bisect_right
from functools import lru_cache
from urllib.parse import unquote

import regex

from termloom_shared.spelling import normalize

_BYTE = "%(?:25){0,2}"  # A URL inside a URL is encoded twice.
_ESCAPE = (
    rf"{_BYTE}(?:[2-7]\p{{AHex}}|[C-Fc-f]\p{{AHex}}(?:{_BYTE}[89ABab]\p{{AHex}}){{1,3}})"
    r"|&(?:amp;){0,2}(?:#[0-9]{1,7};?|#[xX]\p{AHex}{1,6};?|[A-Za-z]{2,14};)"
    r"|\\(?:u\p{AHex}{4}|x\p{AHex}{2}|[@.])"
    r"|=\r?\n"  # Quoted-printable's wrapped line.
    r"|[\[({<](?:(?:at|AT|At|@)[\])}>]|(?:dot|DOT|Dot|\.)[\])}>] ?)"
)
# Other than ASCII: digits, dashes, spaces, invisible characters, and wide, small or styled letters and signs.
_VARIANT = (
    r"[[\p{Nd}\p{Zs}\p{Default_Ignorable_Code_Point}\u2010-\u2013\u2212\u20e3\u2024\ufe52\ufe63\ufe6b"
    r"＠．－＋（）／＿％Ａ-Ｚａ-ｚ\U0001d400-\U0001d7cb]--\p{ASCII}]"
    r"|(?<=\p{Nd})[—―ー](?=\p{Nd})"
)
_ESCAPES, _ESCAPES_AND_VARIANTS = (regex.compile(one, regex.V1) for one in (_ESCAPE, f"{_ESCAPE}|{_VARIANT}"))
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u20e3]")  # With a keycap's frame.


@lru_cache(maxsize=4096)
def _meaning(written: str) -> str:
    if written[0] == "%":
        written = unquote(unquote(unquote(written))) if written != "%25" else written
    elif written[0] == "&":
        written = html.unescape(written.replace("amp;", "") if written != "&amp;" else written)
    elif written[0] == "\\":
        written = chr(int(written[2:], 16)) if written[2:] else written[1]
    elif written in "—―ー":
        return "-"
    elif written[0] == "=":
        return ""
    elif written[0] in "[({<":
        return "@" if written[1] in "aA@" else "."
    plain = _INVISIBLE.sub("", normalize(written))
    return str(unicodedata.decimal(plain)) if len(plain) == 1 and plain.isdecimal() else plain


class PlainText:
    """`text` is the written text as a browser or a reader would take it."""

    def __init__(self, written: str) -> None:
        # Where each replacement of another length starts and ends, in this text and in the written one.
        self._starts, self._ends, self._written_starts, self._written_ends = (array("q") for _ in range(4))
        self._shift = 0
        self.text = (_ESCAPES if written.isascii() else _ESCAPES_AND_VARIANTS).sub(self._replace, written)

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        return self._written(start)[0], self._written(end - 1)[1]

    def _replace(self, found: regex.Match[str]) -> str:
        plain, (start, end) = _meaning(found[0]), found.span()
        if len(plain) != end - start:
            self._starts.append(start + self._shift)
            self._shift += len(plain) - (end - start)
            self._ends.append(end + self._shift)
            self._written_starts.append(start)
            self._written_ends.append(end)
        return plain

    def _written(self, position: int) -> tuple[int, int]:
        """The span that one character came from."""
        last = bisect_right(self._starts, position) - 1
        if last >= 0 and position < self._ends[last]:
            return self._written_starts[last], self._written_ends[last]
        position += self._written_ends[last] - self._ends[last] if last >= 0 else 0
        return position, position + 1


def plain_text(written: str) -> PlainText | None:
    """None if it is plain as it is."""
    if (_ESCAPES if written.isascii() else _ESCAPES_AND_VARIANTS).search(written):
        return PlainText(written)
    return None
