"""Options and output that the commands on relations share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from termloom.cli.adding import together
from termloom.cli.output import (
    json_option,
    note,
    output_option,
    print_json,
    print_records,
    print_table,
    write_download,
)
from termloom.relations import Relation
from termloom.transport import Json

_TYPES = click.Choice(
    ["person", "organization", "location", "group", "product", "event", "date", "quantity", "misc"],
    case_sensitive=False,
)
_FORMATS = ("jsonl", "csv", "parquet", "ttl")


argument_options = together(
    click.option("--head-set", help="The set that heads come from. Default: any term."),
    click.option("--tail-set", help="The set that tails come from. Default: any term."),
    click.option(
        "--head-type", "head_types", type=_TYPES, multiple=True, help="Heads are names of this type."
    ),
    click.option(
        "--tail-type", "tail_types", type=_TYPES, multiple=True, help="Tails are names of this type."
    ),
)
result_options = together(
    click.option(
        "--pairs", "rows", flag_value="pairs", help="One row for each distinct pair, not for each mention."
    ),
    click.option("--min-confidence", type=click.FloatRange(0, 1), help="Default: the relation's cut-off."),
    click.option("--negated", is_flag=True, help="Include negated mentions."),
    click.option(
        "--format", type=click.Choice(_FORMATS), help="Default: the output file's ending, else a table."
    ),
    output_option,
    json_option,
)


def write_result(
    relation: Relation,
    rows: str | None,
    format: str | None,
    output: Path | None,
    as_json: bool,
    **filters: Any,
) -> None:
    if output and not format:
        format = output.suffix[1:].lower() if output.suffix[1:].lower() in _FORMATS else "jsonl"
    if format:
        write_download(relation.export(format, rows or "mentions", **filters), output)
    elif as_json:
        print_json({**relation.fields, "items": list(relation.mentions(rows=rows, **filters))})
    elif rows:
        columns = ("head", "tail", "documents", "confidence", "assertion", "confirmed", "sentence")
        print_records(relation.pairs(**filters), columns)
    else:
        print_mentions(relation.mentions(**filters))


def print_mentions(mentions: Iterable[Json], with_ids: bool = False) -> None:
    rows = (
        (
            one["id"],
            one["head"]["text"],
            one["tail"]["text"],
            f"{one['confidence']:.2f}",
            one["assertion"],
            one["document"],
            one["sentence"],
        )
        for one in mentions
    )
    first = 0 if with_ids else 1
    print_table(
        ("id", "head", "tail", "confidence", "assertion", "document", "sentence")[first:],
        (row[first:] for row in rows),
    )


def print_patterns(patterns: Iterable[Json]) -> None:
    def example(pattern: Json) -> str:
        """A suggestion's may have gone with their documents."""
        return pattern["examples"][0]["sentence"] if pattern["examples"] else ""

    print_table(
        ("id", "pattern", "mentions", "pairs", "example"),
        ((one["id"], one["phrase"], one["mentions"], one["pairs"], example(one)) for one in patterns),
    )


def report(relation: Relation) -> None:
    fields = relation.fields
    for line in fields["notes"]:
        note(line)
    if fields["followed"]:
        note(f"Searched the sentences with these stems: {', '.join(fields['followed'])}.")
    if unmatched := fields["judgements"]["unmatched"]:
        note(f"{unmatched} judgements no longer match: see `termloom relations judgements`.")
    note(f"Relation {relation.name}: {fields['mentions']:,} mentions of {fields['pairs']:,} pairs.")
