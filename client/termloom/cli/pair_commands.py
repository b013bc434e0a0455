"""The commands that offer pairs of names to judge: a thesaurus's queue, and a set's merge suggestions."""

from collections.abc import Callable
from functools import partial

import click

from termloom.cli.judging import SKIPPED, ask_each, user_name
from termloom.cli.output import json_option, note, print_records, printable
from termloom.cli.preparing import named_corpus, named_set
from termloom.cli.progress import follow
from termloom.cli.proposals import in_context
from termloom.judgements import JudgedResource
from termloom.transport import Json

_ANSWERS = ("yes", "no", "skip", "back", "quit")
_MOST_ASKED = 1000

_limit = click.option("-n", "--limit", type=int, default=20, show_default=True, help="Pairs at a time.")
_interactive = click.option("-i", "--interactive", is_flag=True, help="Judge them, with a key each.")


@click.command()
@click.argument("corpus")
@click.argument("name")
@click.option("--set", "set_name", help="Only pairs with a member of this set.")
@_limit
@_interactive
@json_option
def questions(
    corpus: str, name: str, set_name: str | None, limit: int, interactive: bool, as_json: bool
) -> None:
    """List the likeliest synonyms that nobody has judged. Each answer teaches the ranking."""
    thesaurus = named_corpus(corpus).thesauri.get(name)

    def store(pair: Json, is_one: bool) -> JudgedResource:
        verdict: Json = {"accept" if is_one else "reject": [(pair["headword"], pair["term"], "synonym")]}
        return thesaurus.judge(**verdict, by=user_name())

    if interactive:
        _review(thesaurus, partial(thesaurus.questions, set=set_name), limit, store)
    else:
        print_records(thesaurus.questions(limit, set_name), ("score", "kind", "headword", "term"), as_json)


@click.command()
@click.argument("corpus")
@click.argument("name")
@_limit
@_interactive
@json_option
def merges(corpus: str, name: str, limit: int, interactive: bool, as_json: bool) -> None:
    """Suggest other names of a set's members, and members that are one."""
    stored = named_set(corpus, name)

    def suggest(limit: int) -> list[Json]:
        return follow(stored.start_merge_suggestions(limit))["suggestions"]

    def store(pair: Json, is_one: bool) -> JudgedResource:
        label, term = pair["headword"], pair["term"]
        verdict: Json = (
            {"merge": [{"label": label, "terms": [term]}]} if is_one else {"apart": [[label, term]]}
        )
        return stored.judge(**verdict, by=user_name())

    if interactive:
        _review(stored, suggest, limit, store)
    else:
        print_records(suggest(limit), ("score", "is_member", "headword", "term"), as_json)


def _review(
    stored: JudgedResource,
    fetch: Callable[[int], list[Json]],
    limit: int,
    store: Callable[[Json, bool], JudgedResource],
) -> None:
    skipped: set[tuple[str, str]] = set()

    def answer(pair: Json, key: str) -> int | None:
        if key == "s":
            skipped.add((pair["headword"], pair["term"]))
            return SKIPPED
        return store(pair, key == "y").fields["change"]

    while True:
        found = fetch(min(limit + len(skipped), _MOST_ASKED))
        if not (pairs := [one for one in found if (one["headword"], one["term"]) not in skipped][:limit]):
            return note("No pair is left to judge.")
        if not ask_each(stored, pairs, _show, _ANSWERS, answer):
            return None


def _show(pair: Json, position: str) -> None:
    names = (click.style(printable(pair[side]), bold=True) for side in ("headword", "term"))
    click.echo(f"\n{position}  {' = '.join(names)} ?  ({pair['score']:.0%})", err=True)
    for example in pair.get("examples", ()):
        click.echo(f"  {in_context(example, partial(click.style, underline=True))}", err=True)
    if pair.get("kind"):
        note(f"  {pair['why']}")
