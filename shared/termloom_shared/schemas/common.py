from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from marshmallow import INCLUDE, Schema, fields, validate

from termloom_shared.settings import RequestLimits

LIMITS = RequestLimits()
MAX_TERMS = LIMITS.max_list_items
MAX_TERM_LENGTH = 1000
NAME_PATTERN = r"^\w[\w.-]{0,99}$"


def name_field(**options: Any) -> fields.String:
    rule = "Use up to 100 letters, digits, dots, hyphens and underscores, starting with a letter or digit."
    return fields.String(validate=[validate.Regexp(NAME_PATTERN, error=rule), _one_line], **options)


def term_field(**options: Any) -> fields.String:
    visible = validate.Regexp(r"^\s*\S", error="Must not be blank.")
    return fields.String(validate=[validate.Length(1, MAX_TERM_LENGTH), visible], **options)


def terms_field(at_least: int = 0, **options: Any) -> fields.List:
    return fields.List(term_field(), validate=validate.Length(at_least, MAX_TERMS), **options)


def count_field(low: int, high: int, **options: Any) -> fields.Integer:
    return fields.Integer(validate=validate.Range(low, high), **options)


def share_field(description: str | None = None, **options: Any) -> fields.Float:
    metadata = {"description": description} if description else {}
    return fields.Float(validate=validate.Range(0, 1), metadata=metadata, **options)


def choice_field(values: Sequence[str], **options: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(values), **options)


def format_field(*formats: str) -> fields.String:
    """The first is the default."""
    return choice_field(formats, load_default=formats[0])


def _one_line(value: str) -> None:
    validate.ContainsNoneOf("\n", error="Must not hold a line break.")(value)


class Moment(fields.DateTime):
    """Stored as seconds since the epoch, shown in ISO 8601."""

    def _serialize(self, value: Any, attr: str | None, obj: Any, **kwargs: Any) -> str | None:
        return (
            None if value is None else datetime.fromtimestamp(value, UTC).isoformat(timespec="milliseconds")
        )


class Problem(Schema):
    """An error, as RFC 9457 has it."""

    class Meta:
        unknown = INCLUDE  # Some carry more, such as `retry_after`.

    title = fields.String()
    status = fields.Integer(required=True)
    code = fields.String(required=True, metadata={"description": "Stable; meant for programs."})
    detail = fields.String(required=True, metadata={"description": "The cause and the fix."})


class ModelLabel(Schema):
    """The model that a result came from."""

    number = fields.Integer(allow_none=True)
    preliminary = fields.Boolean()
    newer = fields.Integer(
        allow_none=True, metadata={"description": "The number of a newer model, if there is one."}
    )
    sample = fields.Dict(
        metadata={
            "description": "Only if the result's statistics rest on a sample: its `tokens`, `of` how many."
        }
    )


class StaleCause(Schema):
    cause = fields.String(required=True, metadata={"description": "Stable; meant for programs."})
    detail = fields.String(required=True)


def stale_field() -> fields.List:
    return fields.List(
        fields.Nested(StaleCause),
        metadata={"description": "Why it lags behind its inputs; empty if it does not."},
    )


class PageQuery(Schema):
    limit = count_field(1, 1000, load_default=100)
    cursor = fields.String(load_default=None, metadata={"description": "The `next` of the page before."})


@cache
def page_of(
    item: type[Schema], from_model: bool = False, counted: bool = False, computed: bool = False
) -> type[Schema]:
    members = {
        "items": fields.List(fields.Nested(item), required=True),
        "next": fields.String(allow_none=True),
    }
    if from_model:
        members["model"] = fields.Nested(ModelLabel, allow_none=True)
    if from_model or computed:
        members["stale"] = stale_field()
    if counted:
        members["total"] = fields.Integer()
    return type(f"{item.__name__.removesuffix('Schema')}Page", (Schema,), members)
