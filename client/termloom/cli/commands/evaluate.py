import click

from termloom.cli import evaluations
from termloom.cli.groups import PackageGroup


@click.group("evaluate", cls=PackageGroup, package=evaluations)
def command() -> None:
    """Score Termloom against your own gold data."""
