"""A user's list of words or members, from text, CSV, TSV or XLSX."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from termloom_services.reading.blocks import one_line
from termloom_services.reading.decoding import decode
from termloom_services.reading.headers import CellKind, NumberedRow, kinds_by_column, split_header, stands_out
from termloom_services.reading.tabular import data_sheets, delimited_rows
from termloom_shared.errors import InvalidInput, LimitExceeded

_TERM_NAMES = ("term", "word", "member", "headword", "seed", "phrase", "keyword", "entity", "name", "text")
TERM_COLUMNS = (
    *(name + plural for name in _TERM_NAMES for plural in ("", "s")),
    *("preferred_term", "preferred_label", "label"),
)
_LIST_MARK = re.compile(r"^(?:[-*•]|\d{1,4}[.)]) +")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@＝＋－＠])")  # Our own CSV exports put it there.
_LARGEST_WORKBOOK = 2**28


def read_word_list(
    data: bytes, filename: str, columns: Sequence[str] = ("term",), optional: Iterable[str] = ()
) -> list[dict[str, str]]:
    """Each row has all of `columns`, found by header or else by position, and any other headed column.

    The `optional` names help to recognise a header.
    """
    is_table = data.startswith(b"PK\3\4") or filename.lower().endswith((".csv", ".tsv", ".tab", ".xlsx"))
    known = {*columns, *optional, *TERM_COLUMNS}

    def is_known(cell: str) -> bool:
        return _name(cell) in known

    rows = _sheet(data, filename, is_known) if data.startswith(b"PK\3\4") else list(_lines(data, is_table))
    names, body = _table(rows, columns, is_known, is_table)
    entries = []
    for _, cells in body:
        cells = list(map(cell_text, cells))
        entry = dict.fromkeys(columns, "") | {n: cell for n, cell in zip(names, cells, strict=False) if n}
        if entry[columns[0]]:
            entries.append(entry)
    if not entries:
        raise InvalidInput(
            "empty_list",
            f"{filename} lists nothing. Put one entry on each line, or in a column {columns[0]!r}.",
        )
    return entries


def cell_text(cell: object) -> str:
    return _FORMULA_GUARD.sub("", one_line(str(cell)))


def _table(
    rows: list[NumberedRow], columns: Sequence[str], is_known: Callable[[str], bool], is_table: bool
) -> tuple[list[str], list[NumberedRow]]:
    """The columns' names, and the rows of data."""
    header, titles, rest = split_header(iter(rows), is_known)
    body = list(rest)
    # In a bare list, "name" and "word" are entries like any other.
    if header and len(header) == 1 and not is_table and _name(header[0]) not in columns:
        return list(columns), rows
    if not header and body and len(body[0][1]) > 1 and stands_out(body[0][1], body[1:]):
        header, body = body[0][1], body[1:]
    worded = [column for column, kinds in enumerate(kinds_by_column(body)) if set(kinds) - {CellKind.NUMBER}]
    first = worded[0] if worded else 0  # Rows may be numbered.
    if not header and len(rows) == 1 and len(rows[0][1]) > len(columns):
        return list(columns), [(1, [cell]) for cell in rows[0][1]]
    if not header:
        return [""] * first + list(columns), titles + body
    names = list(map(_name, header))
    if columns[0] not in names:
        usual = (names.index(name) for name in TERM_COLUMNS if name in names)
        unknown = (at for at in worded if at < len(names) and not is_known(names[at]))
        names[next(chain(usual, unknown), min(first, len(names) - 1))] = columns[0]
    return names, body


def _lines(data: bytes, is_table: bool) -> Iterator[NumberedRow]:
    lines = decode(data).split("\n")
    if is_table:
        return delimited_rows(lines)
    lines = [_LIST_MARK.sub("", line.strip(" ")) for line in lines if not line.startswith("# ")]
    # A comma may be part of a term, unless the whole list stands on one line.
    if len(filled := list(filter(str.strip, lines))) == 1 and "\t" not in filled[0]:
        lines = re.split(r",\s|;|(?<!\d),", filled[0])
    return delimited_rows(lines, "\t")


def _sheet(data: bytes, filename: str, is_known: Callable[[str], bool]) -> list[NumberedRow]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        sheets = data_sheets(io.BytesIO(data), is_known)[0] if size <= _LARGEST_WORKBOOK else {}
        rows = list(chain.from_iterable(sheets.values()))
    except Exception as error:  # openpyxl has no error class of its own for this.
        raise InvalidInput(
            "broken_file", f"{filename} is no readable XLSX workbook. Save it again as XLSX or CSV."
        ) from error
    if size > _LARGEST_WORKBOOK:
        raise LimitExceeded("expanded_too_large", f"{filename} unpacks to over 256 MiB. Send it as CSV.")
    if len(sheets) > 1:
        raise InvalidInput(
            "several_sheets", f"{filename} has several lists ({', '.join(sheets)}). Keep only one sheet."
        )
    return rows


def _name(cell: str) -> str:
    return "_".join(cell.lower().split())
