"""JSON Lines, and JSON in the shapes that exports have: a list, a wrapped list, a map or single objects."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import ijson
import orjson

from termloom_services.reading.blocks import blocks_in_place
from termloom_services.reading.records import TEXT_NAMES, Row, plain_name, read_records
from termloom_services.reading.source import CHUNK, Items, Source
from termloom_shared.errors import LimitExceeded

Event = tuple[str, Any]
Keys = tuple[str | None, ...]  # A place in a JSON value; None stands for every item of a list.

_DECORATION = re.compile(r"\s*(?:$|//|#|```|[\[\]]\s*$)")
_SPREAD_OUT = re.compile(r'\s*(?:\[\s*[{"]|\{\s*\n)')
_OPENS, _CLOSES = ("start_map", "start_array"), ("end_map", "end_array")


def read_json_lines(source: Source) -> Items:
    rows = _values(source) if _SPREAD_OUT.match(source.opening) else _lines(source)
    return read_records(source, rows, blocks_in_place, "line")


def read_json(source: Source) -> Items:
    if re.match(rb"(?:\xef\xbb\xbf)?\s*\{[^\n]*\}\s*\n\s*\{", source.head):
        return read_json_lines(source)
    return read_records(source, _values(source), blocks_in_place, "record")


def _too_deep(source: Source) -> LimitExceeded:
    limit = source.options.limits.json_depth
    return LimitExceeded("json_too_deep", f"Its JSON is nested more than {limit} deep. Flatten it.")


def _lines(source: Source) -> Iterator[Row]:
    deepest = source.options.limits.json_depth
    for number, line in enumerate(source.lines(), 1):
        if line is None:
            yield source.skip_too_long(f"line {number}")
            continue
        try:
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                if _DECORATION.match(line):
                    continue
                value = _lenient(line)
            may_be_deep = len(line) > 2 * deepest and line.count("{") + line.count("[") > deepest
            if may_be_deep and _depth(value) > deepest:
                raise RecursionError
        except RecursionError:
            error = _too_deep(source)
            yield source.skip(error.code, error.detail, f"line {number}")
        except ValueError as error:
            detail = f"It is not valid JSON: {str(error).replace('line 1 ', '')}. Each line needs one object."
            yield source.skip("malformed_json", detail, f"line {number}")
        else:
            yield number, value


def _lenient(line: str) -> Any:
    """What Python and JavaScript programs write: NaN, half an emoji, a raw tab, a comma at the end."""
    value = json.loads(line.rstrip().removesuffix(","), strict=False, parse_constant=lambda name: None)
    return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while nested := [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)]:
        depth, level = depth + 1, list(chain.from_iterable(nested))
    return depth


class _Events:
    """The parser's events, within the limits on depth and on the size of a record."""

    def __init__(self, source: Source) -> None:
        self.source, self.held = source, 0

    def parse(self, chunks: Iterable[str]) -> Iterator[Event]:
        depth = 0
        stream = ijson.from_iter(self._encoded(chunks))
        for event in ijson.basic_parse(stream, multiple_values=True, allow_comments=True, buf_size=CHUNK):
            depth += (event[0] in _OPENS) - (event[0] in _CLOSES)
            if depth > self.source.options.limits.json_depth:
                raise _too_deep(self.source)
            yield event

    def _encoded(self, chunks: Iterable[str]) -> Iterator[bytes]:
        for chunk in filter(None, chunks):
            self.held += len(chunk)
            if self.held > 2 * self.source.longest + 2 * CHUNK:
                raise self.source.too_long()
            yield chunk.encode()


def _values(source: Source) -> Iterator[Row]:
    chunks, events = source.chunks(), _Events(source)
    first = next(chunks)
    place, keyed = _place_of_records(_text_sizes(source, first), source.options.text_field)
    number = 0
    try:
        for key, value in _records(events.parse(chain([first], chunks)), place, keyed):
            number, events.held = number + 1, 0
            if keyed:
                value = {"id": key, **(value if isinstance(value, dict) else {"text": value})}
            yield number, value
    except ijson.JSONError as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        where = f"after record {number}" if number else "before its first record ends"
        yield source.skip(
            "malformed_json",
            f"It stops being valid JSON {where}: {cause.splitlines()[0].rstrip('.')}. "
            "Look for a stray comma, quote or code fence there.",
        )


def _text_sizes(source: Source, opening: str) -> Counter[Keys]:
    """The characters of text at each place of a file's opening."""
    sizes: Counter[Keys] = Counter()
    keys: list[str | None] = []
    try:
        for kind, value in _Events(source).parse([opening]):
            if kind == "map_key":
                keys[-1] = value
            elif kind in _CLOSES:
                keys.pop()
            else:
                sizes[tuple(keys)] += len(value) if kind == "string" else 0
                keys += [None] * (kind in _OPENS)
    except ijson.JSONError:
        sizes[tuple(keys)] += len(opening) - sizes.total()  # The opening may end inside one long text.
    return sizes


def _place_of_records(sizes: Counter[Keys], text_field: str | None) -> tuple[Keys, bool]:
    """Where most of the text is, and whether the records there are the values of a map."""
    names = [plain_name(re.split("[.,]", text_field)[0])] if text_field else TEXT_NAMES
    outer = {keys[0] for keys in sizes if keys}
    if None in outer and len(outer) == 1:
        return (None,), False
    texts = [keys for keys, size in sizes.items() if 20 * size > sizes.total() and keys[1:] in ((), (None,))]
    if any(plain_name(keys[0] or "") in names for keys in texts if keys):
        return (), False
    lists: Counter[Keys] = Counter()
    for keys, size in sizes.items():
        lists[keys[: keys.index(None) + 1] if None in keys else ()] += size
    place = max(lists, key=lists.__getitem__, default=())
    if place:
        return place, False
    objects = {keys[0] for keys in sizes if len(keys) > 1}
    numbered = all(key and any(map(str.isdigit, key)) for key in outer)
    return (), len(outer) > 1 and (objects == outer or numbered)


def _records(events: Iterator[Event], place: Keys, keyed: bool) -> Iterator[tuple[str | None, Any]]:
    keys: list[str | None] = []
    wanted = list(place)
    for event in events:
        if event[0] == "map_key":
            keys[-1] = event[1]
        elif event[0] in _CLOSES:
            keys.pop()
        elif len(keys) == 1 if keyed else keys == wanted:
            yield (keys[-1] if keys else None), _value(event, events)
        elif event[0] in _OPENS:
            keys.append(None)


def _value(event: Event, events: Iterator[Event]) -> Any:
    kind, value = event
    if kind == "start_map":
        return {key: _value(next(events), events) for _, key in iter(events.__next__, ("end_map", None))}
    if kind == "start_array":
        return [_value(item, events) for item in iter(events.__next__, ("end_array", None))]
    if kind == "number" and not (isinstance(value, int) and abs(value) < 2**63):
        return str(value) if isinstance(value, int) else float(value)
    return value
