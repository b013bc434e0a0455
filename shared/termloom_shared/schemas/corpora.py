from marshmallow import Schema, fields, validate

from termloom_shared.schemas.common import Moment, name_field, stale_field, terms_field
from termloom_shared.schemas.uploads import Masks


class CorpusSettings(Masks):
    language = fields.String(
        allow_none=True,
        validate=validate.Regexp(r"^[a-z]{2,3}$", error="Use a lower-case ISO 639 code, such as en or de."),
        metadata={"description": "Detected at the first build if left out."},
    )
    analyzer = name_field(
        allow_none=True, metadata={"description": "By default the best one for the language."}
    )
    stop_words = terms_field(metadata={"description": "Left out of the cleaned text and of CRAFT's method."})


class NewCorpus(CorpusSettings):
    name = name_field(required=True)


class ModelSchema(Schema):
    number = fields.Integer()
    preliminary = fields.Boolean()
    settings = fields.Dict()
    summary = fields.Dict()
    created_at = Moment()


class CorpusSchema(Schema):
    name = fields.String(required=True)
    language = fields.String(allow_none=True)
    analyzer = fields.String(allow_none=True)
    analyzer_pin = fields.Dict(allow_none=True)
    stop_words = fields.List(fields.String())
    mask = fields.List(fields.String())
    mask_patterns = fields.List(fields.String())
    masking = fields.String(
        allow_none=True, metadata={"description": "The job that applies new masks to the stored documents."}
    )
    reading = fields.Dict(metadata={"description": "The reading options of the last upload with `mirror`."})
    stamp = fields.String(allow_none=True)
    documents = fields.Integer()
    model = fields.Nested(ModelSchema, allow_none=True)
    up_to_date = fields.Boolean(
        metadata={
            "description": "A full model holds the documents as they are now, and results have followed it."
        }
    )
    stale = stale_field()
    created_at = Moment()
