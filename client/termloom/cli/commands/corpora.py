import click

from termloom.cli.connection import connect
from termloom.cli.output import json_option, note, print_json, print_table
from termloom.cli.preparing import add_files, corpus_options, named_corpus


@click.group("corpora")
def command() -> None:
    """Create, fill, list and delete corpora."""


@command.command()
@click.argument("name")
@click.argument("sources", nargs=-1)
@corpus_options
def create(name: str, sources: tuple[str, ...], language: str | None, analyzer: str | None) -> None:
    """Create a corpus, with the documents of any SOURCES."""
    corpus = connect().corpora.create(name, language=language, analyzer=analyzer)
    if sources:
        add_files(corpus, sources)


@command.command()
@click.argument("corpus")
@click.argument("sources", nargs=-1, required=True)
@json_option
def add(corpus: str, sources: tuple[str, ...], as_json: bool) -> None:
    """Add documents. They count from the next build on."""
    result = add_files(named_corpus(corpus), sources)
    if as_json:
        print_json(result)


@command.command("list")
@json_option
def list_corpora(as_json: bool) -> None:
    """List corpora."""
    corpora = [corpus.fields for corpus in connect().corpora.list()]
    if as_json:
        print_json(corpora)
    else:
        columns = ("name", "language", "analyzer", "documents", "up_to_date")
        print_table(columns, ([corpus[column] for column in columns] for corpus in corpora))


@command.command()
@click.argument("corpus")
def show(corpus: str) -> None:
    """Print a corpus as JSON."""
    print_json(named_corpus(corpus).fields)


@command.command()
@click.argument("corpus")
@click.confirmation_option(prompt="Delete the corpus with all its sets, relations, thesauri and judgements?")
def delete(corpus: str) -> None:
    """Delete a corpus and everything made from it."""
    found = named_corpus(corpus)
    found.delete()
    note(f"Deleted {found.name}.")
