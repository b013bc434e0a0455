import click

from termloom.cli.output import json_option, note, print_records
from termloom.cli.preparing import named_corpus
from termloom.cli.progress import follow


@click.group("word-lists")
def command() -> None:
    """Store the word lists that restrict thesauri and lookups."""


@command.command()
@click.argument("corpus")
@click.argument("name")
@click.argument("files", nargs=-1, required=True)
@click.option("--side", type=click.Choice(["headwords", "translations"]), help="Default: by language.")
def upload(corpus: str, name: str, files: tuple[str, ...], side: str | None) -> None:
    """Merge plain lists, tables and FreeDict dictionaries under a NAME."""
    summary = follow(named_corpus(corpus).word_lists.put(name, files, side=side))["summary"]
    note(f"Stored {summary['words']:,} words as {name}.")


@command.command("list")
@click.argument("corpus")
@json_option
def list_word_lists(corpus: str, as_json: bool) -> None:
    """List word lists."""
    stored = ({**one, **one["summary"]} for one in named_corpus(corpus).word_lists.list())
    print_records(stored, ("name", "words"), as_json)


@command.command()
@click.argument("corpus")
@click.argument("name")
def delete(corpus: str, name: str) -> None:
    """Delete a word list."""
    named_corpus(corpus).word_lists.delete(name)
