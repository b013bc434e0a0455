from marshmallow import Schema, fields, validate

from termloom_shared.records.access import ROLES
from termloom_shared.schemas.common import Moment, PageQuery, name_field

_ONLY_OPERATOR = {"description": "Yours by default. Only the server's own key may name another."}


class NewKey(Schema):
    name = fields.String(
        required=True, validate=validate.Length(1, 100), metadata={"description": "Who or what uses it."}
    )
    role = fields.String(required=True, validate=validate.OneOf(ROLES))
    workspace = name_field(metadata=_ONLY_OPERATOR)


class KeyQuery(PageQuery):
    workspace = name_field(metadata={"description": "By default, all that you may manage."})


class KeySchema(Schema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    role = fields.String(required=True, validate=validate.OneOf(ROLES))
    workspace = fields.String(required=True)
    hint = fields.String(metadata={"description": "The secret's first characters."})
    created_at = Moment()


class CreatedKeySchema(KeySchema):
    secret = fields.String(required=True, metadata={"description": "Shown only here."})


class IdentitySchema(Schema):
    workspace = fields.String(required=True)
    role = fields.String(required=True, metadata={"description": "read, write, admin or operator."})


class WorkspaceDeletion(Schema):
    confirm = fields.String(metadata={"description": "The workspace's name again, if it holds any corpus."})


class WorkspaceSchema(Schema):
    name = fields.String(required=True)
    keys = fields.Integer()
    corpora = fields.Integer()
