from marshmallow import Schema, fields, validate

from termloom_shared.schemas.common import Moment
from termloom_shared.schemas.jobs import job_kind_field


class NewWebhook(Schema):
    url = fields.String(required=True, validate=validate.Length(1, 2000))
    kinds = fields.List(
        job_kind_field(),
        validate=validate.Length(1, 100),
        allow_none=True,
        metadata={"description": "The kinds of job to report, such as build. By default all."},
    )


class WebhookSchema(NewWebhook):
    id = fields.String(required=True)
    created_at = Moment()


class CreatedWebhookSchema(WebhookSchema):
    secret = fields.String(required=True, metadata={"description": "Verifies signatures. Shown only here."})


class DeliverySchema(Schema):
    id = fields.String(required=True, metadata={"description": "Sent as the header webhook-id."})
    event = fields.Dict()
    state = fields.String(validate=validate.OneOf(("pending", "delivered", "failed")))
    attempts = fields.Integer()
    last_outcome = fields.String(allow_none=True)
    due_at = Moment(allow_none=True)
    created_at = Moment()
