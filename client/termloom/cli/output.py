"""Results go to stdout; notes and progress go to stderr."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def _svg_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".svg", ""):
        raise click.BadParameter("The plot is an SVG file. Name it so.")
    return path


plot_option = click.option(
    "--plot",
    "plot_file",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_svg_file,
    help="Write an SVG plot here.",
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file instead of stdout.",
)

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def printable(text: object) -> str:
    """One line without control characters: a corpus must not be able to steer the terminal."""
    return _CONTROLS.sub(" ", str(text))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned, with the last column cut to the terminal's width; tab-separated and whole when piped."""
    cells = [["" if cell is None else printable(cell) for cell in row] for row in (columns, *rows)]
    if not sys.stdout.isatty():
        click.echo("\n".join("\t".join(row) for row in cells))
        return
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.text import Text

    console = Console()
    widths = [max(cell_len(row[column]) for row in cells) + 2 for column in range(len(columns) - 1)]
    for number, row in enumerate(cells):
        line = "".join(set_cell_size(cell, width) for cell, width in zip(row, widths, strict=False)) + row[-1]
        console.print(Text(line, "" if number else "bold"), no_wrap=True, overflow="ellipsis")


def print_records(records: Iterable[dict[str, Any]], columns: Sequence[str], as_json: bool = False) -> None:
    if as_json:
        print_json(list(records))
    else:
        cells = ([record[column] for column in columns] for record in records)
        print_table(columns, ([", ".join(c) if isinstance(c, list) else c for c in row] for row in cells))


def write_download(chunks: Iterable[bytes], output: Path | None) -> None:
    """A file is replaced only by a download that is complete."""
    if output is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        with output.open("wb") as device:
            device.writelines(chunks)
    else:
        target = output.resolve()
        partial = target.with_name(f".{target.name}.part")
        try:
            with partial.open("wb") as file:
                file.writelines(chunks)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
