from pathlib import Path

import click

from termloom.cli.output import note


@click.group("models")
def command() -> None:
    """Manage the analyzers' models on this machine."""


@command.command()
@click.argument("languages", nargs=-1, required=True)
@click.option(
    "--analyzer", help="spacy, stanza or a spaCy model's name. Default: the best for each language."
)
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    help="The downloads folder. Default: TERMLOOM_DOWNLOADS_DIR, or the user's cache.",
)
def install(languages: tuple[str, ...], analyzer: str | None, into: Path | None) -> None:
    """Download models ahead, such as for a machine without a network."""
    from termloom_deploy.models import InstallError, install_model

    try:
        for language in languages:
            click.echo(install_model(language, analyzer, into, note))
    except InstallError as error:
        raise click.ClickException(str(error)) from error
