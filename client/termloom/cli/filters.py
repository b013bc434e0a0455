"""--where, the filter on documents' meta."""

import re
from collections.abc import Sequence

import click

from termloom.transport import Json

_CONDITION = re.compile(r"([^<>=]+?)\s*(>=|<=|>|<|=)\s*(.*)", re.S)
_BOUNDS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}


def parse_where(_context: object, _option: object, conditions: Sequence[str]) -> Json | None:
    where: Json = {}
    for condition in conditions:
        if not (found := _CONDITION.fullmatch(condition.strip())):
            raise click.BadParameter(f"{condition!r} is not FIELD=VALUE, or the same with <, <=, > or >=.")
        name, sign, value = found.groups()
        held = where.setdefault(name, [] if sign == "=" else {})
        if isinstance(held, list) != (sign == "="):
            raise click.BadParameter(f"Give {name} either values or bounds.")
        if sign == "=":
            held.append(value)
        else:
            held[_BOUNDS[sign]] = value
    return where or None


where_option = click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    callback=parse_where,
    help="Only documents with this meta, as in source=news or 'year>=2020'. Repeat it.",
)
