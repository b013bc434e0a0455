from itertools import islice

import click

from termloom.cli.file_names import TERM
from termloom.cli.filters import where_option
from termloom.cli.output import json_option, note, print_json, print_table
from termloom.cli.preparing import built_corpus, corpus_options
from termloom.transport import Json


@click.command("concordance")
@click.argument("source")
@click.argument("term", type=TERM)
@click.option("-n", "--limit", type=click.IntRange(1), default=50, show_default=True)
@click.option("--width", type=click.IntRange(1), default=40, show_default=True, help="Characters each side.")
@where_option
@corpus_options
@json_option
def command(
    source: str,
    term: str,
    limit: int,
    width: int,
    where: Json | None,
    language: str | None,
    analyzer: str | None,
    as_json: bool,
) -> None:
    """Show a term or phrase in context.

    SOURCE is a file, a folder, a URL or the name of a corpus.
    """
    lines = list(islice(built_corpus(source, language, analyzer).concordance(term, where), limit))
    if not lines:
        note(f"{term} does not occur.")
    if as_json:
        print_json(lines)
    elif lines:
        print_table(
            ("left", "term", "right", "document"),
            (
                (line["left"][-width:].rjust(width), line["text"], line["right"][:width], line["document"])
                for line in lines
            ),
        )
