"""A user's list of words or members, from text, CSV, TSV or XLSX."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from termloom_services.reading.blocks import tidy
from termloom_services.reading.decoding import decode
from termloom_services.reading.tabular import NumberedRow, data_sheets, delimited_rows, split_header
from termloom_shared.errors import InvalidInput, LimitExceeded

_TERM_COLUMNS = ("term", "word", "member", "headword", "seed", "phrase", "keyword", "entity", "name", "text")
_LIST_MARK = re.compile(r"^(?:[-*•]|\d{1,4}[.)]) +")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@＝＋－＠])")  # Our own CSV exports put it there.
_LARGEST_WORKBOOK = 2**28


def read_word_list(data: bytes, filename: str, columns: Sequence[str] = ("term",)) -> list[dict[str, str]]:
    """Each row has all of `columns`, found by header or else by position, and any other headed column."""
    is_table = data.startswith(b"PK\3\4") or filename.lower().endswith((".csv", ".tsv", ".tab", ".xlsx"))
    known = {*columns, *_TERM_COLUMNS, *(f"{name}s" for name in _TERM_COLUMNS)}

    def is_known(cell: str) -> bool:
        return _name(cell) in known

    rows = _sheet(data, filename, is_known) if data.startswith(b"PK\3\4") else list(_lines(data, is_table))
    header, titles, body = split_header(iter(rows), is_known)
    # In a bare list, "name" and "word" are entries like any other.
    if header and len(header) == 1 and (not is_table or len(titles) > 3) and _name(header[0]) not in columns:
        header, titles, body = None, [], iter(rows)
    names = _column_names(header, columns) if header else list(columns)
    entries = []
    for _, cells in body if header else chain(titles, body):
        cells = [_FORMULA_GUARD.sub("", " ".join(tidy(str(cell)).split())) for cell in cells]
        entry = dict.fromkeys(columns, "") | {n: cell for n, cell in zip(names, cells, strict=False) if n}
        if entry[columns[0]]:
            entries.append(entry)
    if not entries:
        raise InvalidInput(
            "empty_list",
            f"{filename} lists nothing. Put one entry on each line, or in a column {columns[0]!r}.",
        )
    return entries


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


def _column_names(header: list[str], columns: Sequence[str]) -> list[str]:
    names = list(map(_name, header))
    if columns[0] not in names:
        usual = [name + plural for name in _TERM_COLUMNS for plural in ("", "s") if name + plural in names]
        names[names.index(usual[0]) if usual else 0] = columns[0]
    return names
