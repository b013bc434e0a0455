from pathlib import Path
from typing import Any

import click

from termloom.cli.output import json_option, note, output_option, print_json, print_records
from termloom.cli.preparing import named_corpus
from termloom.cli.thesaurus_options import export_options, print_entries, write_export
from termloom.errors import TermloomError
from termloom.thesauri import Thesaurus

_TYPES = click.Choice(["synonym", "antonym", "broader", "narrower", "part", "whole", "related"])
_corpus = click.argument("corpus")
_name = click.option("--name", help="Which of the corpus's thesauri. Default: its only one, or `default`.")
_type = click.option("--type", "kind", type=_TYPES, help="What the terms are to the headword.")


@click.group("thesauri")
def command() -> None:
    """Look up, edit, export and delete stored thesauri."""


@command.command()
@_corpus
@click.argument("word")
@click.option("--word-list", help="Answer only with the words of this stored list.")
@click.option("-n", "--limit", type=int, help="Default: 20.")
@_name
@json_option
def lookup(
    corpus: str, word: str, word_list: str | None, limit: int | None, name: str | None, as_json: bool
) -> None:
    """Look up any word of the corpus."""
    found = _thesaurus(corpus, name).lookup(word, word_list, limit)
    if not found["entries"]:
        hint = f" Did you mean {', '.join(found['nearest'])}?" if found["nearest"] else ""
        raise TermloomError("unknown_word", f"The thesaurus does not know {word!r}.{hint}")
    print_json(found) if as_json else print_entries(found["entries"])


def _judging(verb: str, verdict: str, description: str) -> None:
    @command.command(verb, help=description)
    @_corpus
    @click.argument("headword")
    @click.argument("terms", nargs=-1, required=True)
    @_type
    @_name
    def judge(corpus: str, headword: str, terms: tuple[str, ...], kind: str | None, name: str | None) -> None:
        _thesaurus(corpus, name).judge(
            **{verdict: [(headword, term, *filter(None, [kind])) for term in terms]}
        )


_judging("accept", "accept", "Accept suggested TERMS for a HEADWORD.")
_judging("reject", "reject", "Reject suggested TERMS for a HEADWORD.")
_judging("add", "add", "Add TERMS to a HEADWORD.")
_judging("forget", "undecided", "Forget what was said of TERMS for a HEADWORD.")


@command.command()
@_corpus
@_name
@json_option
def judgements(corpus: str, name: str | None, as_json: bool) -> None:
    """List what was accepted, rejected and added."""
    print_records(
        _thesaurus(corpus, name).judgements(), ("verdict", "type", "in_corpus", "headword", "term"), as_json
    )


@command.command()
@_corpus
@_name
@export_options
@output_option
def export(corpus: str, name: str | None, output: Path | None, **options: Any) -> None:
    """Write a thesaurus as it is, with its edits."""
    write_export(_thesaurus(corpus, name), output, **options)


@command.command("list")
@_corpus
@json_option
def list_thesauri(corpus: str, as_json: bool) -> None:
    """List a corpus's thesauri."""
    described = (one.fields for one in named_corpus(corpus).thesauri.list())
    rows = (
        {**one, "method": one["options"]["method"], "entries": one["summary"].get("entries")}
        for one in described
    )
    print_records(rows, ("name", "method", "entries", "updated_at"), as_json)


@command.command()
@_corpus
@_name
def show(corpus: str, name: str | None) -> None:
    """Print a thesaurus's options and summary as JSON."""
    print_json(_thesaurus(corpus, name).fields)


@command.command()
@_corpus
@click.argument("name")
@click.confirmation_option(prompt="Delete the thesaurus with its judgements?")
def delete(corpus: str, name: str) -> None:
    """Delete a thesaurus."""
    _thesaurus(corpus, name).delete()
    note(f"Deleted {name}.")


def _thesaurus(corpus: str, name: str | None) -> Thesaurus:
    thesauri = named_corpus(corpus).thesauri
    if name is None and len(stored := list(thesauri.list())) == 1:
        return stored[0]
    return thesauri.get(name or "default")
