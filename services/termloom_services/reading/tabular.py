"""Tables as people save them: any separator, empty rows, stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from typing import IO, Any

from termloom_services.reading.headers import SAMPLE_ROWS, NumberedRow, is_label, split_header, stands_out

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\s"]|\t)"?\s*$', re.I)
_BACKSLASHED = re.compile(r'(?:^|[,;|\t])"[^"]*\\"[^",;|\t]')  # As MySQL and PHP escape a quote.
_SAMPLE_CHARACTERS = 2**18
_MOST_MENDED_LINES = 200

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
    everything: Iterator[tuple[int, str]] = chain(sample, numbered)
    if any(_BACKSLASHED.search(line) for _, line in sample):
        everything = ((number, re.sub(r'\\(["\\])', _unescaped, line)) for number, line in everything)
    rows = _filled(_parse(everything, separator))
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
        if top := list(islice(rows, SAMPLE_ROWS)):
            sheets[sheet.title] = chain(top, rows)
            if split_header(iter(top), is_known)[0] or (
                len(top[0][1]) > 1 and stands_out(top[0][1], top[1:])
            ):
                headed[sheet.title] = sheets[sheet.title]
    return dict(headed or sheets), [title for title in sheets if headed and title not in headed]


def _unescaped(escape: re.Match[str]) -> str:
    return '""' if escape[1] == '"' else escape[1]


def _fit(sample: list[tuple[int, str]], separator: str) -> tuple[float, int]:
    """The share of rows that a separator cuts into equally many cells, and how many."""
    if separator == _NO_SEPARATOR:
        return 0.45, 1
    parsed = csv.reader((f"{line}\n" for _, line in sample), delimiter=separator, skipinitialspace=True)
    rows = [cells for cells in islice(parsed, SAMPLE_ROWS) if any(map(str.strip, cells))]
    widths = [len(cells) for cells in rows]
    if max(widths, default=1) == 1:
        return 0, 1
    width, count = Counter(width for width in widths if width > 1).most_common(1)[0]
    start = next(place for place, cells in enumerate(widths) if cells > 1)
    is_headed = all(map(is_label, rows[widths.index(width)])) and (count > 1 or widths[-1] == width)
    if start and separator != "\t" and not is_headed:
        return 0, 1  # No header follows the title, so this is one column with commas in its values.
    share = count / min(len(rows), max(len(rows) - start, 2))
    return share - 0.05 * bool(start) + 0.01 * (separator != ","), width


def _parse(lines: Iterator[tuple[int, str]], separator: str) -> Iterator[NumberedRow]:
    """A quote that is never properly closed spoils no more than its own line."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    width = 0

    def feed() -> Iterator[str]:
        while item := again.popleft() if again else next(lines, None):
            taken.append(item)
            yield f"{item[1]}\n"

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and {line.count("\t") for _, line in taken} == {len(cells) - 1} - {0}:
                    raise csv.Error("Two stray quotes enclose whole rows.")
                yield taken[0][0], cells
                width = len(cells) or width
                taken.clear()
            return
        except csv.Error:
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            again.extend(islice(lines, max(0, _MOST_MENDED_LINES - len(again))))
            following = (later for _, later in islice(again, _MOST_MENDED_LINES))
            cells, used = _with_inner_quotes(line, following, separator, width) or (
                _alone(line, separator),
                0,
            )
            for _ in range(used):
                again.popleft()
            yield number, cells


def _alone(line: str, separator: str) -> list[str]:
    literal = separator in ("\t", _NO_SEPARATOR) or line.count('"') % 2
    return line.split(separator) if literal else next(csv.reader([line], delimiter=separator))


def _with_inner_quotes(
    line: str, following: Iterable[str], separator: str, width: int
) -> tuple[list[str], int] | None:
    """The row, and how many more lines it takes, if one cell spans lines and its quotes are not doubled."""
    escaped = re.escape(separator)
    opening, closing = re.compile(f'(?:^|{escaped})"(?!.*"(?:{escaped}|$))'), re.compile(f'"(?={escaped}|$)')
    if not (start := opening.search(line)):
        return None
    later: list[str] = []
    for other in following:
        if f'{separator}"' in other and not closing.search(other.partition(f'{separator}"')[0]):
            return None
        later.append(other)
        if end := [*closing.finditer(other)][-1:]:
            cell = "\n".join([line[start.end() :], *later[:-1], other[: end[0].start()]]).replace('"', '""')
            cells = next(
                csv.reader([line[: start.end()] + cell + other[end[0].start() :]], delimiter=separator)
            )
            are_rows = all(one.count(separator) == width - 1 for one in later if one)
            return (cells, len(later)) if len(cells) == width and not are_rows else None
    return None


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
