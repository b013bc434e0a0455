from collections.abc import Iterator

import click

from termloom.cli.connection import connect
from termloom.cli.output import json_option, print_json, printable
from termloom.client import Client
from termloom.errors import TermloomError
from termloom.transport import Json

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the server, and say how to mend what is wrong. Exits with 1 if a check fails."""
    findings = list(_examine())
    if as_json:
        print_json(findings)
    else:
        for finding in findings:
            status = click.style(f"{finding['status']:8}", _COLOURS.get(finding["status"]))
            click.echo(f"{status} {finding['check']:17} {printable(finding['detail'])}")
    if any(finding["status"] == "failed" for finding in findings):
        raise click.exceptions.Exit(1)


def _examine() -> Iterator[Json]:
    check = "server"
    try:
        client = connect()
        client.transport.retries = 0  # A fault is the answer here, not something to wait out.
        client.transport.call("GET", "/health/live")
        yield _finding(check, "ok", f"It answers at {client.transport.url}.")
        check = "your key"
        identity = client.identity()
        yield _finding(check, "ok", f"It has {identity['role']} rights in workspace {identity['workspace']}.")
        check = "jobs"
        yield from client.diagnose() if identity["role"] == "operator" else _from_outside(client)
    except (TermloomError, click.ClickException) as error:
        yield _finding(check, "failed", str(error))


def _from_outside(client: Client) -> Iterator[Json]:
    client.health()
    yield _finding("jobs", "ok", "They can run. The server's own key gets further checks.")


def _finding(check: str, status: str, detail: str) -> Json:
    return {"check": check, "status": status, "detail": detail}
