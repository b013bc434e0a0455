import click

from termloom.cli.connection import connect
from termloom.cli.output import json_option, note, print_records


@click.group("workspaces")
def command() -> None:
    """List and delete workspaces. `keys create --workspace` makes one."""


@command.command("list")
@json_option
def list_workspaces(as_json: bool) -> None:
    """List workspaces."""
    print_records(connect().workspaces.list(), ("name", "keys", "corpora"), as_json)


@command.command()
@click.argument("workspace")
@click.confirmation_option(prompt="Delete the workspace with all its keys, webhooks and corpora?")
def delete(workspace: str) -> None:
    """Delete a workspace and everything in it."""
    connect().workspaces.delete(workspace)
    note(f"Deleted {workspace}.")
