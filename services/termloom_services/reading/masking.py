"""Replaces e-mail addresses, phone numbers and the user's own patterns by asterisks of the same length."""

import hmac
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import regex

from termloom_services.reading.email_addresses import find_addresses
from termloom_services.reading.escapes import plain_text
from termloom_services.reading.phone_numbers import Spans, find_numbers
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.plain import PART_MARK, Json

_BUILT_IN = {"email": find_addresses, "phone": find_numbers}
_COUNT = regex.compile(r"\{([\d\s]*\d)")
_FEW_REPEATS, _MOST_REPEATS = 1000, 1_000_000
_HASH, _ID_HASH = regex.compile(r"(?!\d+$)[0-9a-f]{16,}"), regex.compile(r"(?<=#)[0-9a-f]{16}\b")
_OWN_FIELDS = ("code", "language", "model", "assertion", "verdict")
_MASKED_ID = regex.compile(r"(?s)(?=.*\*)(.*?)((?:#[0-9a-f]{16}){1,2})")


def _repeats(pattern: str) -> int:
    """The compiler unrolls counted repeats, so nested ones can take all memory."""
    return math.prod(max(int("".join(count.split())), 1) for count in _COUNT.findall(pattern))


def _user_pattern(pattern: str, all_repeats: int) -> Callable[[str], Spans]:
    try:
        if all_repeats > _MOST_REPEATS and _repeats(pattern) > _FEW_REPEATS:
            raise regex.error("its counts multiply to over a million, with those of the other patterns")
        compiled = regex.compile(pattern, cache_pattern=_repeats(pattern) <= _FEW_REPEATS)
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
        repeats = sum(map(_repeats, patterns))
        self._finders = [
            *(_BUILT_IN[kind] for kind in kinds),
            *(_user_pattern(one, repeats) for one in patterns),
        ]

    def text(self, text: str) -> str:
        """Line breaks stay, since they part the text's blocks."""
        spans = [span for find in self._finders for span in find(text)]
        if self._finders and (plain := plain_text(text)):
            found = (span for find in self._finders for span in find(plain.text))
            spans += (plain.written_span(start, end) for start, end in found if end > start)
        if not spans:
            return text
        pieces, done = [], 0
        for start, end in sorted(spans):
            if end > done:
                lines = text[max(start, done) : end].split("\n")
                pieces += [text[done:start], "\n".join("*" * len(line) for line in lines)]
                done = end
        return "".join([*pieces, text[done:]])

    def id(self, id: str) -> str:
        """Different ids stay different, and the same id stays the same. So do the parts of a long file."""
        whole, mark, part = id.rpartition(PART_MARK)
        if mark and part.isdecimal() and len(part) < 7:
            return self.id(whole) + mark + part
        if "*" in id and (earlier := _MASKED_ID.fullmatch(id)):  # Its hash is that of the id as it was sent.
            return self.text(earlier[1]) + earlier[2]
        if (masked := self.text(id)) == id:
            return id
        return f"{masked}#{hmac.digest(self._key, id.encode(errors='replace'), 'sha256').hex()[:16]}"

    def value(self, value: Any) -> Any:
        """Masks every string and number of a JSON value."""
        if isinstance(value, dict):
            return self._fields(value)
        if isinstance(value, list):
            return [self.value(inner) for inner in value]
        if value is None or isinstance(value, bool):
            return value
        masked = self.text(str(value))
        return value if masked == str(value) else masked

    def request(self, body: Json) -> Json:
        """Masks a request's `text` and `documents`. A hash in their ids would let any reader test guesses."""
        masked: Json = {"text": self.text(body["text"])} if body.get("text") else {}
        for number, document in enumerate(body.get("documents", ())):
            fields = {name: self.text(value) for name, value in document.items()}
            if fields.get("id") != document.get("id"):
                fields["id"] += f"#{number}"
            masked.setdefault("documents", []).append(fields)
        return body | masked

    def quotations(self, outcome: Any) -> Any:
        """Masks what a job's result or error quotes, with the fingerprints of clear text in its ids."""
        if isinstance(outcome, dict):
            return {
                name: one if name in _OWN_FIELDS else self.quotations(one) for name, one in outcome.items()
            }
        if isinstance(outcome, list):
            return list(map(self.quotations, outcome))
        if not isinstance(outcome, str) or _HASH.fullmatch(outcome):
            return outcome
        return self.text(_ID_HASH.sub("*" * 16, outcome))

    def _fields(self, fields: Json) -> Json:
        """Keys that are masked alike are numbered, so that no value is lost."""
        names = {key: masked for key in fields if (masked := self.text(key)) != key}
        taken, last = fields.keys() - names.keys() if names else set(), Counter[str]()
        for key, masked in sorted(names.items()):
            while names[key] in taken:
                last[masked] += 1
                names[key] = f"{masked}#{last[masked] + 1}"
            taken.add(names[key])
        return {names.get(key, key): self.value(inner) for key, inner in fields.items()}
