import click

from termloom.cli.connection import connect
from termloom.cli.output import json_option, note, print_json, print_records


@click.group("keys")
def command() -> None:
    """Create, list and revoke API keys."""


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice(["read", "write", "admin"]), required=True)
@click.option("--workspace", help="Yours by default. The server's own key may name any, also a new one.")
@json_option
def create(name: str, role: str, workspace: str | None, as_json: bool) -> None:
    """Create a key and print its secret, which cannot be shown again."""
    key = connect().keys.create(name, role, workspace)
    if as_json:
        print_json(key)
    else:
        note(f"Key {key['id']} has {role} rights in workspace {key['workspace']}. Keep its secret now.")
        click.echo(key["secret"])


@command.command("list")
@click.option("--workspace")
@json_option
def list_keys(workspace: str | None, as_json: bool) -> None:
    """List keys."""
    print_records(connect().keys.list(workspace), ("id", "workspace", "role", "hint", "name"), as_json)


@command.command()
@click.argument("key_id")
def revoke(key_id: str) -> None:
    """Revoke a key, at once."""
    connect().keys.delete(key_id)
    note(f"Revoked {key_id}.")
