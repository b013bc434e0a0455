import sys
from pathlib import Path

import click

from termloom.cli.connection import connect
from termloom.cli.output import json_option, note, output_option, print_json, write_download
from termloom.cli.preparing import named_corpus
from termloom.cli.progress import follow


@click.group("archive")
def command() -> None:
    """Back a corpus up, or move it to another server."""


@command.command()
@click.argument("corpus")
@output_option
def export(corpus: str, output: Path | None) -> None:
    """Write a corpus with its model, sets, relations, thesauri and judgements as one .tar.zst file."""
    if output is None and sys.stdout.isatty():
        raise click.UsageError("Name a file with -o, or send the output into a pipe.")
    write_download(named_corpus(corpus).archive(), output)


@command.command("import")
@click.argument("name")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--keep-model",
    is_flag=True,
    help="Take over the model instead of building it again. Only for an archive from a server that you "
    "trust, and with the server's own key.",
)
@json_option
def import_archive(name: str, file: Path, keep_model: bool, as_json: bool) -> None:
    """Make the corpus NAME from an archive."""
    result = follow(connect().corpora.put(name).restore(file, keep_model))
    for message in result["notes"]:
        note(message)
    if as_json:
        print_json(result)
    else:
        counts = ", ".join(
            f"{kind}: {result[kind]:,}" for kind in ("documents", "sets", "relations", "thesauri")
        )
        note(f"Imported {name} ({counts}).")
