"""The option that filters documents by their `meta`."""

import json

import click

from termloom.transport import Json


def _parse(_context: click.Context, _option: click.Parameter, given: str | None) -> Json | None:
    try:
        return None if given is None else json.loads(given)
    except ValueError:
        raise click.BadParameter('Write it as JSON, as in \'{"year": {"gte": 2020}}\'.') from None


where_option = click.option(
    "--where",
    metavar="JSON",
    callback=_parse,
    help='Only documents whose meta matches, as in {"year": 2020}.',
)
