from marshmallow import Schema, fields, validate

from termloom_api.access import OPERATOR, needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends
from termloom_api.diagnosis import STATUSES, diagnose
from termloom_shared.plain import Json

blueprint = Blueprint("diagnosis", __name__)


class Finding(Schema):
    check = fields.String(required=True)
    status = fields.String(required=True, validate=validate.OneOf(STATUSES))
    detail = fields.String(required=True)


class Diagnosis(Schema):
    findings = fields.List(fields.Nested(Finding), required=True)


@blueprint.get("/diagnosis")
@blueprint.response(200, Diagnosis)
@needs(OPERATOR)
def read_diagnosis() -> Json:
    """Try every part of the server, and say what is wrong and how to mend it"""
    return {"findings": list(diagnose(backends()))}
