"""Tables as people save them: any separator, titles above the header, empty rows, stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from statistics import median_low
from typing import IO, Any

# A row's number in the file, and its cells: "" where empty, and none of those at the end.
NumberedRow = tuple[int, list[Any]]

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\s"]|\t)"?\s*$', re.I)
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 60, 2**18
_HEADER_WITHIN = 20

csv.field_size_limit(2**27)


def delimited_rows(lines: Iterable[str], separators: str = _SEPARATORS) -> Iterator[NumberedRow]:
    """`lines` come without their line ends."""
    numbered, sample, size = enumerate(lines, 1), [], 0
    while size < _SAMPLE_CHARACTERS and (item := next(numbered, None)):
        sample.append(item)
        size += len(item[1]) + 1
    fenced = bool(sample) and sample[0][1].startswith("```")  # Copied from a chat or a README.
    sample = sample[fenced:]
    if sample and (stated := _SEPARATOR_LINE.match(sample[0][1])):
        separator, sample = stated[1], sample[1:]
    else:
        separator = max(_NO_SEPARATOR + separators, key=lambda candidate: _fit(sample, candidate))
    rows = _filled(_parse(chain(sample, numbered), separator))
    return (row for row in rows if row[1] != ["```"]) if fenced else rows


def data_sheets(
    file: IO[bytes], is_known: Callable[[str], bool]
) -> tuple[dict[str, Iterator[NumberedRow]], list[str]]:
    """A workbook's sheets by title, and the titles of those that are only notes beside a headed table."""
    import openpyxl

    sheets, headed = {}, {}
    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
        sheet.reset_dimensions()  # Many writers state them wrongly.
        rows = _filled(enumerate((list(map(_plain_cell, row)) for row in sheet.values), 1))
        if top := list(islice(rows, _SAMPLE_ROWS)):
            sheets[sheet.title] = chain(top, rows)
            if split_header(iter(top), is_known)[0]:
                headed[sheet.title] = sheets[sheet.title]
    return dict(headed or sheets), [title for title in sheets if headed and title not in headed]


def split_header(
    rows: Iterator[NumberedRow], is_known: Callable[[str], bool]
) -> tuple[list[str] | None, list[NumberedRow], Iterator[NumberedRow]]:
    """The first full row with a known column name, or None; the titles above the table; and its rows."""
    top = list(islice(rows, _SAMPLE_ROWS))
    if not top:
        return None, [], rows
    widths = [sum(cell != "" for cell in cells) for _, cells in top]
    usual = median_low(widths[len(widths) // 2 :])
    full = [place for place, width in enumerate(widths[:_HEADER_WITHIN]) if width >= usual] or [0]
    headers = [
        place
        for place, (_, cells) in enumerate(top[: full[:5][-1] + 1])
        if any(isinstance(cell, str) and is_known(cell) for cell in cells) and all(map(is_label, cells[:2]))
    ]
    # A narrower row is a title or names groups of columns, unless it stands first and has no rival.
    place = next((place for place in headers if len(top[place][1]) >= usual), 0)
    if place in headers:
        return [str(cell) for cell in top[place][1]], top[:place], chain(top[place + 1 :], rows)
    return None, top[: full[0]], chain(top[full[0] :], rows)


def _fit(sample: list[tuple[int, str]], separator: str) -> tuple[float, int]:
    """The share of rows that a separator cuts into equally many cells, and how many."""
    if separator == _NO_SEPARATOR:
        return 0.45, 1
    parsed = csv.reader((f"{line}\n" for _, line in sample), delimiter=separator, skipinitialspace=True)
    rows = [cells for cells in islice(parsed, _SAMPLE_ROWS) if any(map(str.strip, cells))]
    widths = [len(cells) for cells in rows]
    if max(widths, default=1) == 1:
        return 0, 1
    width, count = Counter(width for width in widths if width > 1).most_common(1)[0]
    start = next(place for place, cells in enumerate(widths) if cells > 1)
    if start and separator != "\t" and not all(map(is_label, rows[widths.index(width)])):
        return 0, 1  # No header follows the title, so this is one column with commas in its values.
    share = count / min(len(rows), max(len(rows) - start, 2))
    return share - 0.05 * bool(start) + 0.01 * (separator != ","), width


def is_label(cell: Any) -> bool:
    """It could be a column's name."""
    return (
        isinstance(cell, str) and cell.count(" ") < 4 and not re.search(r"^\d+(?:-|$)|:$|.{4}[.!?。]$", cell)
    )


def _parse(lines: Iterator[tuple[int, str]], separator: str) -> Iterator[NumberedRow]:
    """A quote that is never properly closed spoils no more than its own line."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while item := again.popleft() if again else next(lines, None):
            taken.append(item)
            yield f"{item[1]}\n"

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            literal = separator in ("\t", _NO_SEPARATOR) or line.count('"') % 2
            yield number, line.split(separator) if literal else next(csv.reader([line], delimiter=separator))


def _filled(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    for number, cells in rows:
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield number, cells


def _plain_cell(cell: Any) -> Any:
    if isinstance(cell, datetime | date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, str):
        return re.sub("_x00([01][0-9A-F])_", lambda found: chr(int(found[1], 16)), cell)  # Excel's escapes.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return "" if cell is None else str(cell) if isinstance(cell, timedelta) else cell
