"""How the commands on sets take a method, and how what is proposed is shown."""

import json
import re
from collections.abc import Callable
from typing import Any

import click

from termloom.cli.adding import Command, together
from termloom.cli.output import note, print_records, print_table, printable
from termloom.expansions import Candidate, Expansion
from termloom.transport import Json

_AROUND = 60
_SHOWN_UNKNOWN = 10


def pairs_option(*names: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """A repeatable NAME=VALUE, as a dict."""

    def parse(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Json | None:
        try:
            return {
                name: json.loads(value) for name, value in (pair.rsplit("=", 1) for pair in given)
            } or None
        except ValueError:
            raise click.BadParameter(f"Write it as {metavar}.") from None

    return click.option(*names, multiple=True, metavar=metavar, callback=parse, help=help)


weight_option = pairs_option(
    "--weight", "weights", metavar="TERM=NUMBER", help="How much a term counts. Default: 1."
)


method_options = together(
    click.option("--method", help="default, or SCORER.VECTORS such as cosine.sparse or knn.word2vecf."),
    pairs_option("--option", "options", metavar="NAME=VALUE", help="A scorer's setting, such as k=5."),
    click.option("--min-count", type=int, help="Leave out terms that occur less often."),
)


def in_context(example: Json, mark: Callable[[str], str] = "[{}]".format, around: int = _AROUND) -> str:
    """The sentence around a mention, on one line."""
    sentence = example["sentence"]
    start, end = (example[side] - example["sentence_start"] for side in ("start", "end"))
    before, after = sentence[:start], sentence[end:]
    if len(before) > around:
        before = "…" + re.sub(r"^\S{0,15} ", "", before[-around:])
    if len(after) > around:
        after = re.sub(r" \S{0,15}$", "", after[:around]) + "…"
    return printable(before) + mark(printable(sentence[start:end])) + printable(after)


def why(candidate: Candidate) -> str:
    return "; ".join(reason["context"] for reason in candidate.reasons)


def note_unknown(unknown: list[Json]) -> None:
    for seed in unknown[:_SHOWN_UNKNOWN]:
        note(f"Not in the corpus: {seed['term']}. Nearest: {', '.join(seed['nearest']) or 'nothing'}.")
    if len(unknown) > _SHOWN_UNKNOWN:
        note(f"{len(unknown) - _SHOWN_UNKNOWN} more are not in the corpus.")


def print_candidates(expansion: Expansion, reasons: bool) -> None:
    def row(found: Candidate) -> tuple[Any, ...]:
        example = in_context(found.examples[0], around=35) if found.examples else ""
        return found.term, f"{found.score:.2f}", found.count, why(found) if reasons else example

    print_table(("term", "score", "count", "why" if reasons else "example"), map(row, expansion))


def print_concepts(concepts: list[Json]) -> None:
    def row(one: Json) -> tuple[Any, ...]:
        lists = (", ".join(one[name]) for name in ("aliases", "member_of"))
        definition = one["definition"] and one["definition"]["text"]
        return one["term"], f"{one['score']:.2f}", one["count"], one["verdict"], *lists, definition

    print_table(("term", "score", "count", "verdict", "aliases", "sets", "definition"), map(row, concepts))


def print_growth(growth: Json) -> None:
    print_records(growth["added"], ("term", "count", "round"))
    causes = {
        "size": "at the size asked for",
        "drift": "before the set drifted",
        "exhausted": "for lack of terms",
    }
    note(f"Found {len(growth['added'])} terms, and stopped {causes[growth['stopped']]}.")


def print_suggestions(suggestions: Json) -> None:
    rows = ((found["name"], ", ".join(found["members"])) for found in suggestions["sets"])
    print_table(("set", "members, best seeds first"), rows)
    if not suggestions["sets"]:
        note("The text lists or names no class. Give seeds of your own.")
