"""The commands that everything with a log has: history, undo, redo, conflicts, settle and rename."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar

import click

from termloom.cli.output import json_option, note, print_json, print_records, print_table
from termloom.judgements import JudgedResource
from termloom.transport import Json

Resource = TypeVar("Resource", bound=JudgedResource)

by_option = click.option("--by", help="The judge's name, for the history.")
seen_option = click.option(
    "--seen",
    type=int,
    metavar="VERSION",
    help="The last version that you saw. A verdict against someone's later one becomes a conflict.",
)


def print_history(found: JudgedResource, as_json: bool) -> None:
    columns = ("number", "kind", "by", "undone", "accepted", "rejected", "undecided", "terms")
    print_records(found.history(), columns, as_json)


def note_change(found: JudgedResource) -> None:
    if found.fields.get("change"):
        note(f"{found.name} is at version {found.version}.")
    elif "change" in found.fields:
        note("Nothing changed.")
    note_conflicts(found)


def note_conflicts(found: JudgedResource) -> None:
    if count := found.fields["conflicts"]:
        note(f"Conflicts between judges: {count}. The commands `conflicts` and `settle` deal with them.")


def add_log_commands(
    group: click.Group,
    find: Callable[[str, str], Resource],
    report: Callable[[Resource], None],
    named: bool = True,
) -> None:
    """`find` takes the names of a corpus and of one of its own. Commands that the group has stay.

    A corpus's only one of its kind is not `named`, and `find` gets an empty name.
    """

    def command(function: Callable[..., None]) -> None:
        if function.__name__ not in group.commands:
            own = click.argument("name")(function) if named else wraps(function)(partial(function, name=""))
            group.command()(click.argument("corpus")(own))

    change_argument = click.argument("change", type=int, required=False)
    judge_option = click.option("--by", help="Without CHANGE, choose among this judge's changes.")

    @command
    @json_option
    def history(corpus: str, name: str, as_json: bool) -> None:
        """List the changes, newest first."""
        print_history(find(corpus, name), as_json)

    @command
    @change_argument
    @judge_option
    def undo(corpus: str, name: str, change: int | None, by: str | None) -> None:
        """Take back the latest change, or the one numbered CHANGE."""
        found = find(corpus, name).undo(change, by)
        note(f"Undid change {found.fields['change']}.")
        report(found)

    @command
    @change_argument
    @judge_option
    def redo(corpus: str, name: str, change: int | None, by: str | None) -> None:
        """Restore a change that was undone."""
        found = find(corpus, name).redo(change, by)
        note(f"Restored change {found.fields['change']}.")
        report(found)

    @command
    @json_option
    def conflicts(corpus: str, name: str, as_json: bool) -> None:
        """List the conflicts between judges that nobody has settled."""
        found = list(find(corpus, name).conflicts())
        if as_json:
            print_json(found)
        else:
            rows = (
                (one["id"], _subject(one), _side(one["standing"]), _side(one["proposed"])) for one in found
            )
            print_table(("id", "subject", "standing", "proposed"), rows)

    @command
    @click.option("--standing", type=int, multiple=True, metavar="ID", help="Keep the verdict that stands.")
    @click.option(
        "--proposed", type=int, multiple=True, metavar="ID", help="Take the one that was held back."
    )
    @by_option
    def settle(corpus: str, name: str, by: str | None, **ids: Any) -> None:
        """Settle conflicts. Each option can be repeated."""
        if not any(ids.values()):
            raise click.UsageError("Give the id of a conflict to --standing or --proposed.")
        report(find(corpus, name).settle(**ids, by=by))

    @command
    @click.argument("new_name")
    def rename(corpus: str, name: str, new_name: str) -> None:
        """Give it another name. What refers to it follows."""
        find(corpus, name).rename(new_name)
        note(f"Renamed {name or 'it'} to {new_name}.")


def _subject(conflict: Json) -> str:
    """A set's mention goes by its id, which says nothing to a person."""
    sides = (conflict[side]["details"] for side in ("standing", "proposed") if conflict[side])
    return next(
        ("{text} (in {document})".format_map(one) for one in sides if "text" in one), conflict["subject"]
    )


def _side(verdict: Json | None) -> str:
    if verdict is None:
        return ""
    details, judge = verdict["details"], verdict["by"]
    meaning = next(filter(None, map(details.get, ("label", "type", "definition", "code"))), None)
    return (
        (verdict["verdict"] or "forget")
        + (f" as {meaning}" if meaning else "")
        + (f" by {judge}" if judge else "")
    )
