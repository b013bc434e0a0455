"""What the judgement logs of sets, relations and thesauri have in common."""

from typing import Any

from marshmallow import Schema, fields, validate

from termloom_shared.schemas.common import MAX_TERMS, Moment, count_field, name_field

_LARGEST_NUMBER = 2**31 - 1


def change_field() -> fields.Integer:
    return fields.Integer(
        allow_none=True, metadata={"description": "The change that was made, undone or redone."}
    )


def _conflict_ids(description: str) -> fields.List:
    options: dict[str, Any] = {"load_default": list, "metadata": {"description": description}}
    return fields.List(count_field(1, _LARGEST_NUMBER), validate=validate.Length(max=MAX_TERMS), **options)


class Signed(Schema):
    by = fields.String(validate=validate.Length(1, 100), metadata={"description": "The judge's name."})


class Judging(Signed):
    seen = count_field(
        0,
        _LARGEST_NUMBER,
        metadata={
            "description": "The last version that the judge saw. A verdict against one that someone else "
            "has given since becomes a conflict."
        },
    )


class ChangeChoice(Signed):
    change = count_field(1, _LARGEST_NUMBER, metadata={"description": "Its number; by default the latest."})


class Settlement(Signed):
    standing = _conflict_ids("Conflicts in which the verdict that stands is right.")
    proposed = _conflict_ids("Conflicts in which the verdict that was held back is right.")


class NewName(Schema):
    name = name_field(required=True)


class LogOwnerSchema(Schema):
    version = fields.Integer(metadata={"description": "Rises with every change, undo and redo."})
    conflicts = fields.Integer(metadata={"description": "Those that nobody has settled."})


class VerdictCounts(Schema):
    accepted = fields.Integer()
    rejected = fields.Integer()
    undecided = fields.Integer()


class ChangeSchema(VerdictCounts):
    number = fields.Integer()
    kind = fields.String()
    by = fields.String(allow_none=True)
    round = fields.Integer(allow_none=True)
    undone = fields.Boolean()
    other = fields.Integer(metadata={"description": "Subjects that it forgot, weighted or split off."})
    conflicts = fields.Integer(metadata={"description": "Its verdicts that were held back."})
    settled = fields.Integer(metadata={"description": "Conflicts that it settled."})
    terms = fields.List(fields.String(), metadata={"description": "Its first few terms, ids or pairs."})
    created_at = Moment()


class VerdictSchema(Schema):
    verdict = fields.String(allow_none=True, metadata={"description": "Null takes the judgement back."})
    details = fields.Dict(metadata={"description": "What was judged, with its label or type if it has one."})
    change = fields.Integer()
    by = fields.String(allow_none=True)
    created_at = Moment()


class ConflictSchema(Schema):
    id = fields.Integer(required=True)
    subject = fields.String(required=True)
    standing = fields.Nested(
        VerdictSchema, allow_none=True, metadata={"description": "Null if none is left."}
    )
    proposed = fields.Nested(VerdictSchema, required=True)
