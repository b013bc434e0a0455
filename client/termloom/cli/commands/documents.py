from itertools import islice

import click

from termloom.cli.filters import where_option
from termloom.cli.output import json_option, note, print_json, print_records, printable
from termloom.cli.preparing import editable_corpus, named_corpus
from termloom.cli.progress import follow
from termloom.errors import TermloomError
from termloom.transport import Json


@click.group("documents")
def command() -> None:
    """List, read and delete a corpus's documents. `corpora add` adds and replaces them."""


@command.command("list")
@click.argument("corpus")
@click.option("-n", "--limit", type=click.IntRange(1), help="Default: all.")
@click.option("--file", help="Only documents from this file, archive or folder.")
@where_option
@json_option
def list_documents(
    corpus: str, limit: int | None, file: str | None, where: Json | None, as_json: bool
) -> None:
    """List documents."""
    documents = islice(named_corpus(corpus).documents.list(where, file), limit)
    print_records(documents, ("id", "characters", "beginning"), as_json)


@command.command()
@click.argument("corpus")
@click.argument("id")
@json_option
def show(corpus: str, id: str, as_json: bool) -> None:
    """Print a document's stored text."""
    document = named_corpus(corpus).documents.get(id)
    if as_json:
        print_json(document)
    else:
        click.echo("\n".join(map(printable, document["text"].split("\n"))))


@command.command()
@click.argument("corpus")
@click.argument("ids", nargs=-1)
@click.option(
    "--file", "files", multiple=True, help="All that came from this file, archive or folder. Repeat it."
)
@where_option
@click.confirmation_option(prompt="Delete these documents?")
def delete(corpus: str, ids: tuple[str, ...], files: tuple[str, ...], where: Json | None) -> None:
    """Delete documents by id, file or meta. They leave models and results too."""
    if not (ids or files or where):
        raise click.UsageError("Give ids, --file or --where.")
    result = follow(editable_corpus(corpus).documents.delete(ids or None, where, files or None))
    note(f"Documents: {result['deleted']} deleted.")
    if result["unknown"]:
        unknown = ", ".join(result["unknown"])
        hint = " `documents list --json` shows the names of the files." if files else ""
        raise TermloomError(
            "document_not_found", f"There is no document {'from ' * (not ids)}{unknown}.{hint}"
        )
