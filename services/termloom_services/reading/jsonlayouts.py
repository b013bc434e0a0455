"""Where a JSON file has its records: in lists, in a map, in columns, or as single objects."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from termloom_services.reading.records import ID_NAMES, TEXT_NAMES, plain_name, running_text

Keys = tuple[str | None, ...]  # A place in a JSON value; None stands for every item of a list.

_NAMED = 10  # A field with a text's name outweighs others that are up to so many times as long.


class Layout:
    """Each top-level value is a record, or a table stored by columns as pandas does."""

    def holds_item(self, keys: Sequence[str | None]) -> bool:
        return not keys

    def records(self, keys: Keys, item: Any) -> Iterator[Any]:
        if not isinstance(item, dict) or not _are_columns(list(item.values())):
            yield item
            return
        columns = [column.values() if isinstance(column, dict) else column for column in item.values()]
        for cells in zip(*columns, strict=True):
            yield dict(zip(item, cells, strict=True))


class _Map(Layout):
    """One object whose keys are the records' ids."""

    def holds_item(self, keys: Sequence[str | None]) -> bool:
        return len(keys) == 1

    def records(self, keys: Keys, item: Any) -> Iterator[Any]:
        yield {"id": keys[0], **(item if isinstance(item, dict) else {"text": item})}


@dataclass(frozen=True)
class _Lists(Layout):
    """The list with the most text, and all others whose items are like its own."""

    main: Keys
    field: str | None  # Where its items have their text, unless they are strings.

    def holds_item(self, keys: Sequence[str | None]) -> bool:
        return bool(keys) and keys[-1] is None

    def records(self, keys: Keys, item: Any) -> Iterator[Any]:
        if self.field is None:
            is_alike = isinstance(item, str) and running_text(item) > 0
        else:
            is_alike = (
                isinstance(item, dict) and self.field in item and bool(keys or running_text(item[self.field]))
            )
        if is_alike or keys == self.main:
            yield item


def find_layout(sizes: Counter[Keys], text_field: str | None) -> Layout:
    """`sizes` has the characters of text at each place of the file's opening."""
    names = [plain_name(re.split("[.,]", text_field)[0])] if text_field else TEXT_NAMES
    outer = {keys[0] for keys in sizes if keys}
    if outer == {None}:
        return _Lists((None,), None)
    texts = [keys for keys, size in sizes.items() if 20 * size > sizes.total() and keys[1:] in ((), (None,))]
    if any(plain_name(keys[0] or "") in (*names, *ID_NAMES * len(keys[1:])) for keys in texts if keys):
        return Layout()
    has_id = any(len(keys) == 1 and plain_name(keys[0] or "") in ID_NAMES for keys in sizes)
    if has_id and max(sizes, key=sizes.__getitem__)[1:] == (None,):  # One text, as a list of paragraphs.
        return Layout()
    inner = {keys[1:] for keys in sizes if len(keys) > 1}
    if inner and all(len(keys) == 1 and (keys[0] or "").isdigit() for keys in inner):
        return Layout()
    lists: Counter[Keys] = Counter()
    weights = {
        keys: size * _NAMED if keys and plain_name(keys[-1] or "") in names and None in keys else size
        for keys, size in sizes.items()
    }
    for keys, size in weights.items():
        lists[keys[: keys.index(None) + 1] if None in keys else ()] += size
    if main := max(lists, key=lists.__getitem__, default=()):
        longest = max((keys for keys in sizes if keys[: len(main)] == main), key=weights.__getitem__)
        return _Lists(main, next(iter(longest[len(main) :]), None))
    objects = {keys[0] for keys in sizes if len(keys) > 1}
    numbered = all(key and any(map(str.isdigit, key)) for key in outer)
    return _Map() if len(outer) > 1 and (objects == outer or numbered) else Layout()


def _are_columns(values: list[Any]) -> bool:
    if values and all(isinstance(value, dict) for value in values):
        return all(list(value) == list(values[0]) for value in values) and "".join(values[0]).isdigit()
    are_lists = len(values) > 1 and all(isinstance(value, list) for value in values)
    return are_lists and len({len(value) for value in values}) == 1 and len(values[0]) > 1
