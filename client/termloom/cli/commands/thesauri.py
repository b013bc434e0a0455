from pathlib import Path
from typing import Any

import click

from termloom.cli.file_names import TERM
from termloom.cli.log_commands import add_log_commands, by_option, note_change, seen_option
from termloom.cli.output import json_option, note, output_option, print_json, print_records
from termloom.cli.pair_commands import questions
from termloom.cli.preparing import named_corpus
from termloom.cli.thesaurus_options import accepted_option, export_options, print_entries, write_export
from termloom.errors import TermloomError
from termloom.thesauri import Thesaurus

_TYPES = click.Choice(["synonym", "antonym", "broader", "narrower", "part", "whole", "related"])
_corpus = click.argument("corpus")
_name = click.argument("name")


@click.group("thesauri", commands=[questions])
def command() -> None:
    """Look up, edit, export and delete stored thesauri."""


@command.command()
@_corpus
@_name
@click.argument("word", type=TERM)
@click.option("--word-list", help="Answer only with the words of this stored list.")
@click.option("-n", "--limit", type=int, help="Default: 20.")
@json_option
def lookup(
    corpus: str, word: str, word_list: str | None, limit: int | None, name: str, as_json: bool
) -> None:
    """Look up any word of the corpus."""
    found = _thesaurus(corpus, name).lookup(word, word_list, limit)
    if not found["entries"]:
        hint = f" Did you mean {', '.join(found['nearest'])}?" if found["nearest"] else ""
        raise TermloomError("unknown_word", f"The thesaurus does not know {word!r}.{hint}")
    print_json(found) if as_json else print_entries(found["entries"])


@command.command()
@_corpus
@_name
@click.argument("headword")
@click.option("--accept", multiple=True, metavar="TERM", type=TERM)
@click.option("--reject", multiple=True, metavar="TERM", type=TERM)
@click.option("--add", multiple=True, metavar="TERM", type=TERM, help="One that was not suggested.")
@click.option("--forget", multiple=True, metavar="TERM", type=TERM, help="Take a judgement back.")
@click.option("--type", "kind", type=_TYPES, help="What the terms are to the headword.")
@by_option
@seen_option
def judge(
    corpus: str, name: str, headword: str, kind: str | None, by: str | None, seen: int | None, **verdicts: Any
) -> None:
    """Accept, reject and add terms for a HEADWORD."""
    if not any(verdicts.values()):
        raise click.UsageError("Give a term to --accept, --reject, --add or --forget.")
    typed = [kind] if kind else []
    pairs = {verdict: [(headword, term, *typed) for term in terms] for verdict, terms in verdicts.items()}
    note_change(_thesaurus(corpus, name).judge(**pairs, by=by, seen=seen))


@command.command()
@_corpus
@_name
@json_option
def judgements(corpus: str, name: str, as_json: bool) -> None:
    """List what was accepted, rejected and added."""
    print_records(
        _thesaurus(corpus, name).judgements(), ("verdict", "type", "in_corpus", "headword", "term"), as_json
    )


@command.command()
@_corpus
@_name
@export_options
@output_option
def export(corpus: str, name: str, output: Path | None, **options: Any) -> None:
    """Write a thesaurus as it is, with its edits."""
    write_export(_thesaurus(corpus, name), output, **options)


@command.command()
@_corpus
@_name
@click.argument("word", type=TERM)
@click.argument("term", type=TERM)
@json_option
def why(corpus: str, name: str, word: str, term: str, as_json: bool) -> None:
    """Say why a search engine's file holds a pair, or does not."""
    pair = _thesaurus(corpus, name).explain(word, term)
    if as_json:
        print_json(pair)
    else:
        click.echo(f"{'In' if pair['in_file'] else 'Not in'} the file. {pair['why']}")


@command.command()
@_corpus
@_name
@click.option("--min-score", type=float, help="As in that export.")
@accepted_option
@json_option
def changes(corpus: str, name: str, as_json: bool, **selection: Any) -> None:
    """List the search rules that went and came with the last export."""
    rows = _thesaurus(corpus, name).rule_changes(**selection)
    print_records(rows, ("change", "headword", "term", "why"), as_json)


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
def show(corpus: str, name: str) -> None:
    """Print a thesaurus's options and summary as JSON."""
    print_json(_thesaurus(corpus, name).fields)


@command.command()
@_corpus
@_name
@click.confirmation_option(prompt="Delete the thesaurus with its judgements?")
def delete(corpus: str, name: str) -> None:
    """Delete a thesaurus."""
    _thesaurus(corpus, name).delete()
    note(f"Deleted {name}.")


def _thesaurus(corpus: str, name: str) -> Thesaurus:
    return named_corpus(corpus).thesauri.get(name)


add_log_commands(command, _thesaurus, note_change)
