from typing import Any

import click

from termloom.cli.filters import where_option
from termloom.cli.log_commands import by_option
from termloom.cli.output import json_option, note, print_json, print_records, print_table
from termloom.cli.preparing import named_corpus
from termloom.cli.progress import follow

_SCORE = click.FloatRange(0, 1)
_CONCEPT = ("code", "name", "score")


@click.group("vocabularies")
def command() -> None:
    """Link terms to your own vocabulary, and find what it lacks."""


@command.command()
@click.argument("corpus")
@click.argument("name")
@click.argument("files", nargs=-1, required=True)
@click.option("--language", help="Of the names to take. Default: the corpus's.")
@click.option("--code-field", help="A table's column of codes, if its header is not a usual one.")
@click.option("--name-field", help="Its column of names.")
@click.option("--encoding", help="Default: detected.")
def upload(corpus: str, name: str, files: tuple[str, ...], **options: Any) -> None:
    """Store SKOS, OBO or tables of codes and names under a NAME."""
    summary = follow(named_corpus(corpus).vocabularies.put(name, files, **options))["summary"]
    note(f"Stored {summary['concepts']:,} concepts with {summary['names']:,} names as {name}.")
    if left_out := summary["left_out"]:
        note(f"Left out: {', '.join(f'{size:,} {why}'.replace('_', ' ') for why, size in left_out.items())}.")
    for line in summary["notes"]:
        note(line)


@command.command("list")
@click.argument("corpus")
@json_option
def list_vocabularies(corpus: str, as_json: bool) -> None:
    """List uploaded vocabularies."""
    stored = ({**one, **one["summary"]} for one in named_corpus(corpus).vocabularies.list())
    print_records(stored, ("name", "concepts", "names", "parents"), as_json)


@command.command()
@click.argument("corpus")
@click.argument("name")
def delete(corpus: str, name: str) -> None:
    """Delete a vocabulary. Members keep their codes."""
    named_corpus(corpus).vocabularies.delete(name)


@command.command()
@click.argument("corpus")
@click.argument("name")
@click.argument("terms", nargs=-1)
@click.option("--set", help="Its members, in place of TERMS.")
@click.option("-n", "--limit", type=int, help="Suggestions for each. Default: 3.")
@click.option("--min-score", type=_SCORE, help="Default: 0.1.")
@json_option
def link(corpus: str, name: str, terms: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Suggest codes for TERMS, or for a set's members."""
    if bool(terms) == bool(options["set"]):
        raise click.UsageError("Give either TERMS or --set.")
    linked = follow(named_corpus(corpus).vocabularies.link(name, terms or None, **options))["terms"]
    rows = (
        (one["term"], *map(code.get, _CONCEPT)) for one in linked for code in one["suggested_codes"] or [{}]
    )
    print_json(linked) if as_json else print_table(("term", *_CONCEPT), rows)


@command.command("store-codes")
@click.argument("corpus")
@click.argument("name")
@click.option("--set", required=True)
@click.option(
    "--code", "codes", nargs=2, multiple=True, metavar="MEMBER CODE", help="A chosen one. Repeat it."
)
@click.option("--min-score", type=_SCORE, help="Of suggestions to store. Default, without --code: 0.95.")
@by_option
@json_option
def store_codes(
    corpus: str, name: str, codes: tuple[tuple[str, str], ...], as_json: bool, **options: Any
) -> None:
    """Store sure or chosen codes on the members of a set that have none."""
    result = follow(named_corpus(corpus).vocabularies.store_codes(name, codes=dict(codes) or None, **options))
    print_json(result) if as_json else print_records(result["stored"], ("term", *_CONCEPT))
    for one in result["kept"]:
        note(f"{one['term']} keeps its code {one['own_code']}, and not {one['code']}.")
    note(f"That is change {result['change']} of the set." if result["change"] else "No code was stored.")


@command.command()
@click.argument("corpus")
@click.argument("name")
@click.option("--set", help="Its members, in place of the key phrases.")
@click.option("-n", "--limit", type=int, help="Default: 100.")
@click.option(
    "--max-score", type=_SCORE, help="A term is missing if its codes' scores sum to less. Default: 0.5."
)
@where_option
@json_option
def gaps(corpus: str, name: str, as_json: bool, **options: Any) -> None:
    """List the corpus's concepts that the vocabulary lacks, each with a likely parent."""
    found = follow(named_corpus(corpus).vocabularies.gaps(name, **options))["gaps"]
    rows = (
        (
            one["term"],
            one["count"],
            *map((one["parent"] or {}).get, ("code", "name")),
            ", ".join(one["aliases"]),
        )
        for one in found
    )
    print_json(found) if as_json else print_table(
        ("term", "count", "parent", "parent's name", "aliases"), rows
    )
