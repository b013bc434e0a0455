"""Connects a command to its server."""

import os

import click

from termloom.cli.output import note
from termloom.client import Client


def connect() -> Client:
    """The client of the running command. A local server started for it stops when the command ends."""
    context = click.get_current_context().find_root()
    if "client" not in context.meta:
        context.meta["client"] = context.with_resource(
            Client() if os.environ.get("TERMLOOM_URL") else _local(context)
        )
    return context.meta["client"]


def _local(context: click.Context) -> Client:
    from termloom_deploy.data_folder import DataFolder
    from termloom_deploy.launcher import LaunchError, local_url

    folder = DataFolder.at(None)
    try:
        return Client(context.with_resource(local_url(folder, note)), folder.api_key())
    except LaunchError as error:
        raise click.ClickException(str(error)) from error
