"""Tells a table's header from the titles above it and the data below."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, islice, zip_longest
from statistics import median_low
from typing import Any

# A row's number in the file, and its cells: "" where empty, and none of those at the end.
NumberedRow = tuple[int, list[Any]]

SAMPLE_ROWS = 60
_HEADER_WITHIN, _FULL_TITLES = 20, 4
_NO_LABEL = re.compile(r"^\d+(?:-|$)|:$|.{4}[.!?。]$|，|[\u0e00-\u0e7f]{30}|[\u3040-\u9fff]{12}")


class CellKind(Enum):
    """What a table's cell looks like."""

    NUMBER = auto()
    CODE = auto()  # Such as "T1" or a date.
    LABEL = auto()
    PROSE = auto()


def split_header(
    rows: Iterator[NumberedRow], is_known: Callable[[str], bool]
) -> tuple[list[str] | None, list[NumberedRow], Iterator[NumberedRow]]:
    """The first full row with a known column name, or None; the titles above the table; and its rows."""
    top = list(islice(rows, SAMPLE_ROWS))
    if not top:
        return None, [], rows
    widths = [sum(cell != "" for cell in cells) for _, cells in top]
    usual = median_low(widths[len(widths) // 2 :])
    full = [place for place, width in enumerate(widths[:_HEADER_WITHIN]) if width >= usual] or [0]
    # A narrower row is a title or names groups of columns, unless it stands first and has no rival.
    wide = [place for place in range(full[: _FULL_TITLES + 1][-1] + 1) if len(top[place][1]) >= usual]
    for place in [*wide, 0]:
        if _is_header(
            top[place], [top[above] for above in full if above < place], top[place + 1 :], is_known
        ):
            return [str(cell) for cell in top[place][1]], top[:place], chain(top[place + 1 :], rows)
    return None, top[: full[0]], chain(top[full[0] :], rows)


def is_label(cell: Any) -> bool:
    """It could be a column's name."""
    return isinstance(cell, str) and cell.count(" ") < 4 and not _NO_LABEL.search(cell)


def kinds_by_column(rows: Sequence[NumberedRow]) -> list[Counter[CellKind]]:
    columns = zip_longest(*(cells for _, cells in rows[:SAMPLE_ROWS]), fillvalue="")
    return [Counter(_kind(cell) for cell in column if cell != "") for column in columns]


def stands_out(cells: Sequence[Any], body: Sequence[NumberedRow]) -> bool:
    """A header whose names are not known: it has words over a column of numbers, codes or dates."""
    kinds = [_kind(cell) for cell in cells]
    return (
        CellKind.NUMBER not in kinds
        and not recurs(cells, body)
        and any(
            kind is not CellKind.CODE
            and cell != ""
            and column
            and column.keys() <= {CellKind.NUMBER, CellKind.CODE}
            for cell, kind, column in zip(cells, kinds, kinds_by_column(body), strict=False)
        )
    )


def recurs(cells: Sequence[Any], body: Sequence[NumberedRow]) -> set[int]:
    """The columns in which other rows have the same cell. Pasted exports repeat their whole header."""
    others = (other for _, other in body[:SAMPLE_ROWS] if other != cells)
    return {
        at for other in others for at, (a, b) in enumerate(zip(cells, other, strict=False)) if a == b != ""
    }


def _is_header(
    row: NumberedRow, above: list[NumberedRow], body: list[NumberedRow], is_known: Callable[[str], bool]
) -> bool:
    """Data may hold "Text" or "ID" too. `above` are the full rows that would have to be titles."""
    number, cells = row
    repeated = recurs(cells, body)
    known = [
        at for at, cell in enumerate(cells) if isinstance(cell, str) and is_known(cell) and at not in repeated
    ]
    is_remark = str(cells[0]).endswith(":") and not str(cells[-1]).endswith(":")  # "Exported:", "text"
    if not known or is_remark or (known[0] > 0 and _kind(cells[0]) is CellKind.NUMBER):
        return False
    usual = [kinds.most_common(1)[0][0] if kinds else CellKind.LABEL for kinds in kinds_by_column(body)]
    if len(known) > 1 or usual[known[0] : known[0] + 1] not in ([], [CellKind.LABEL]):
        return True
    if not above:
        return not _fits(cells, usual) or all(map(is_label, cells))
    is_set_apart = number - above[-1][0] > 1 and [later for later, _ in body[:1]] == [number + 1]
    return all(map(is_label, cells)) and (is_set_apart or all(_is_title(other, usual) for _, other in above))


def _is_title(cells: list[Any], usual: list[CellKind]) -> bool:
    if len(cells) == 1:
        return str(cells[0]).count(" ") > 1 or not is_label(cells[0])
    return not all(map(is_label, cells)) and not _fits(cells, usual)


def _fits(cells: list[Any], usual: list[CellKind]) -> bool:
    return all(cell == "" or _kind(cell) is kind for cell, kind in zip(cells, usual, strict=False))


def _kind(cell: Any) -> CellKind:
    if not isinstance(cell, str) or re.fullmatch(r"[-+]?\d+(?:[.,]\d*)?", cell):
        return CellKind.NUMBER
    if " " not in cell and cell.isascii() and re.search(r"\d", cell):
        return CellKind.CODE
    return CellKind.LABEL if is_label(cell) else CellKind.PROSE
