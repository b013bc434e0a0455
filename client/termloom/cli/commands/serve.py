import sys
from contextlib import suppress
from pathlib import Path

import click

from termloom.cli.output import note


@click.command("serve")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="The data folder. Default: TERMLOOM_DATA.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True)
def command(data: Path | None, port: int, host: str) -> None:
    """Run the API, the workers and their queue on this machine."""
    from termloom_deploy.data_folder import DataFolder
    from termloom_deploy.launcher import LaunchError, LocalServer
    from termloom_deploy.sign_in import sign_in_link

    folder = DataFolder.at(data)
    try:
        with (
            suppress(KeyboardInterrupt, SystemExit),
            LocalServer(folder, host, port, note) as server,
            server.stopped_by_signals(),
        ):
            click.echo(f"Termloom is ready at {server.url} (API reference: {server.url}/v1/docs)")
            click.echo(f"Workbench: {sign_in_link(server.url, folder, sys.stdout.isatty())}")
            note(
                f"Data: {folder.path}. The key is in TERMLOOM_API_KEY if that is set, else in api-key there."
            )
            server.wait()
    except LaunchError as error:
        raise click.ClickException(str(error)) from error
