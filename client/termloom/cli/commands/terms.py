from itertools import islice
from pathlib import Path
from typing import Any

import click

from termloom.cli.adding import together
from termloom.cli.filters import where_option
from termloom.cli.output import json_option, output_option, print_json, print_records, write_download
from termloom.cli.preparing import built_corpus
from termloom.cli.progress import follow
from termloom.transport import Json

_filters = together(
    click.option("--min-count", type=int),
    click.option("--contains", metavar="TEXT"),
    click.option("--fragments", is_flag=True, help="Include likely fragments of terms."),
)


@click.group("terms")
def command() -> None:
    """Look at a corpus's terms. SOURCE is a file, a folder or the name of a corpus."""


@command.command("list")
@click.argument("source")
@click.option("-n", "--limit", type=click.IntRange(1), default=50, show_default=True)
@_filters
@json_option
def list_terms(source: str, limit: int, as_json: bool, **filters: Any) -> None:
    """List the commonest terms."""
    terms = islice(built_corpus(source).terms.list(**filters), limit)
    print_records(terms, ("term", "count", "forms"), as_json)


@command.command()
@click.argument("source")
@click.option("--format", type=click.Choice(["jsonl", "csv", "parquet"]), default="jsonl", show_default=True)
@_filters
@output_option
def export(source: str, format: str, output: Path | None, **filters: Any) -> None:
    """Write all terms with their forms and counts."""
    write_download(built_corpus(source).terms.export(format, **filters), output)


@command.command("key-phrases")
@click.argument("source")
@click.option("--background", metavar="SOURCE", help="What to compare with. Default: general language.")
@click.option("-n", "--limit", type=int, default=50, show_default=True)
@where_option
@json_option
def key_phrases(source: str, background: str | None, limit: int, where: Json | None, as_json: bool) -> None:
    """Rank the terms that set a corpus, or some of its documents, apart."""
    corpus = built_corpus(source)
    result = follow(corpus.terms.key_phrases(limit, background and built_corpus(background).name, where))
    if as_json:
        print_json(result)
    else:
        print_records(result["phrases"], ("term", "score", "count", "aliases"))
