"""The commands on an open set's tagger: its estimate, its new names, and judging its mentions."""

import re
from itertools import islice
from typing import Any

import click

from termloom.cli.filters import where_option
from termloom.cli.judging import note_estimate, review_mentions
from termloom.cli.log_commands import by_option, note_change, seen_option
from termloom.cli.output import json_option, note, print_json, print_table
from termloom.cli.preparing import named_set
from termloom.cli.progress import follow
from termloom.cli.proposals import in_context
from termloom.sets import EntitySet
from termloom.transport import Json

min_confidence_option = click.option(
    "--min-confidence", type=click.FloatRange(0, 1), help="Of an open set's mentions. Default: 0.4."
)
vocabulary_option = click.option("--vocabulary", help="Suggest the codes of this uploaded vocabulary.")


class SpanType(click.ParamType):
    name = "DOCUMENT:START-END"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Json:
        if not (found := re.fullmatch(r"(.*):(\d+)-(\d+)", value, re.S)):
            self.fail(f"{value!r} is no span, such as report-7:120-127.", param, ctx)
        return {"document": found[1], "start": int(found[2]), "end": int(found[3])}


commands = click.Group()


@commands.command()
@click.argument("corpus")
@click.argument("name")
@json_option
def estimate(corpus: str, name: str, as_json: bool) -> None:
    """Estimate an open set's precision and recall from held-out judgements."""
    found = named_set(corpus, name)
    print_json(follow(found.start_estimate())) if as_json else note_estimate(found, click.echo)


@commands.command("new-names")
@click.argument("corpus")
@click.argument("name")
@click.option("-n", "--limit", type=click.IntRange(1), help="Only the commonest. Default: all.")
@min_confidence_option
@where_option
@json_option
def new_names(corpus: str, name: str, limit: int | None, as_json: bool, **selection: Any) -> None:
    """List the names that an open set's tagger found and that are no members yet."""
    names = list(islice(_open_set(corpus, name).new_names(**selection), limit))
    if as_json:
        print_json(names)
    else:
        rows = (
            (one["term"], one["count"], f"{one['confidence']:.2f}", _line(one["examples"][0]))
            for one in names
        )
        print_table(("term", "count", "confidence", "example"), rows)


@commands.command()
@click.argument("corpus")
@click.argument("name")
@click.option("-i", "--interactive", is_flag=True, help="Judge or correct them, round after round.")
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True)
@where_option
@json_option
def doubts(corpus: str, name: str, interactive: bool, limit: int, where: Json | None, as_json: bool) -> None:
    """List the mentions that an open set's tagger is least sure of."""
    found = _open_set(corpus, name)
    if interactive:
        review_mentions(found, limit, where)
        note_estimate(found)
    else:
        mentions = found.doubtful_mentions(limit, where)
        print_json(mentions) if as_json else _print_mentions(mentions, "confidence")


@commands.command("judge-mentions")
@click.argument("corpus")
@click.argument("name")
@click.option("--accept", multiple=True, type=SpanType(), help="A mention, also one that the tagger missed.")
@click.option("--reject", multiple=True, type=SpanType())
@click.option("--replace", multiple=True, nargs=2, type=SpanType(), metavar="WRONG RIGHT", help="Two spans.")
@click.option("--forget", multiple=True, type=SpanType(), help="Leave it to the tagger again.")
@by_option
@seen_option
def judge_mentions(corpus: str, name: str, replace: tuple[tuple[Json, Json], ...], **verdicts: Any) -> None:
    """Accept, reject or correct single mentions of an open set. Each option can be repeated."""
    if any(wrong["document"] != right["document"] for wrong, right in replace):
        raise click.UsageError("--replace takes two spans of one document.")
    corrections = [(wrong, (right["start"], right["end"])) for wrong, right in replace]
    found = named_set(corpus, name).judge_mentions(replace=corrections, **verdicts)
    note(f"{found.name}: {found.fields['judged_mentions']} judged mentions.")
    note_change(found)


@commands.command("judged-mentions")
@click.argument("corpus")
@click.argument("name")
@json_option
def judged_mentions(corpus: str, name: str, as_json: bool) -> None:
    """List the single mentions that people have accepted or rejected."""
    mentions = sorted(
        named_set(corpus, name).judged_mentions(), key=lambda one: (one["document"], one["start"])
    )
    print_json(mentions) if as_json else _print_mentions(mentions, "verdict", "id")


def _open_set(corpus: str, name: str) -> EntitySet:
    if not (found := named_set(corpus, name)).open:
        raise click.ClickException(
            f"Set {name} is closed, so it has no tagger. `termloom sets open` gives it one."
        )
    return found


def _print_mentions(mentions: list[Json], *columns: str) -> None:
    rows = (
        ("{document}:{start}-{end}".format_map(one), *map(one.get, columns), _line(one)) for one in mentions
    )
    print_table(("span", *columns, "context"), rows)


def _line(mention: Json) -> str:
    return in_context(mention, around=35)
