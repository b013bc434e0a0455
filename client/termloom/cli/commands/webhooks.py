from itertools import islice

import click

from termloom.cli.connection import connect
from termloom.cli.output import json_option, note, print_json, print_records


@click.group("webhooks")
def command() -> None:
    """Have a url told when jobs end."""


@command.command()
@click.argument("url")
@click.option("--kind", "kinds", multiple=True, help="Only jobs of this kind, such as build. Repeatable.")
@json_option
def create(url: str, kinds: tuple[str, ...], as_json: bool) -> None:
    """Create a webhook and print the secret that verifies its signatures."""
    webhook = connect().webhooks.create(url, kinds or None)
    if as_json:
        print_json(webhook)
    else:
        note(f"Created webhook {webhook['id']}. Keep its secret now.")
        click.echo(webhook["secret"])


@command.command("list")
@json_option
def list_webhooks(as_json: bool) -> None:
    """List webhooks."""
    print_records(connect().webhooks.list(), ("id", "kinds", "url"), as_json)


@command.command()
@click.argument("webhook_id")
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def deliveries(webhook_id: str, limit: int, as_json: bool) -> None:
    """List a webhook's events and what became of them, newest first."""
    found = islice(connect().webhooks.deliveries(webhook_id), limit)
    print_records(found, ("id", "created_at", "state", "attempts", "last_outcome"), as_json)


@command.command()
@click.argument("webhook_id")
def delete(webhook_id: str) -> None:
    """Delete a webhook."""
    connect().webhooks.delete(webhook_id)
    note(f"Deleted {webhook_id}.")
