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
@click.option("--confirm", metavar="NAME", help="The workspace's name again, if it holds any corpus.")
@click.option("--yes", is_flag=True, help="Do not ask. A workspace with corpora needs --confirm.")
def delete(workspace: str, confirm: str | None, yes: bool) -> None:
    """Delete a workspace and everything in it."""
    workspaces = connect().workspaces
    if confirm is None and (corpora := workspaces.get(workspace)["corpora"]):
        holding = f"The workspace holds {corpora} {'corpus' if corpora == 1 else 'corpora'}."
        if yes:
            raise click.ClickException(f"{holding} To delete it all the same, add --confirm {workspace}")
        confirm = click.prompt(f"{holding} Type its name to delete it all", err=True)
    elif confirm is None and not yes:
        click.confirm("Delete the workspace with all its keys and webhooks?", abort=True, err=True)
    workspaces.delete(workspace, confirm)
    note(f"Deleted {workspace}.")
