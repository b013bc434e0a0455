"""What can be asked of an uploaded vocabulary."""

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from termloom_shared.plain import Json
from termloom_shared.schemas.common import (
    MAX_TERMS,
    count_field,
    name_field,
    share_field,
    term_field,
    terms_field,
)
from termloom_shared.schemas.judgements import Signed
from termloom_shared.schemas.meta import MetaFilter

SURE_SCORE = 0.95


class SuggestedCode(Schema):
    code = fields.String()
    name = fields.String(metadata={"description": "The concept's preferred one."})
    score = fields.Float(metadata={"description": "The chance that it is the concept that is meant."})


class LinkingRequest(Schema):
    terms = terms_field(1)
    set = name_field(metadata={"description": "In place of terms: its members, with their aliases."})
    limit = count_field(1, 20, load_default=3, metadata={"description": "Suggestions for each."})
    min_score = share_field(load_default=0.1)

    @validates_schema
    def _has_one_source(self, data: Json, **_: object) -> None:
        if ("terms" in data) == ("set" in data):
            raise ValidationError("Give either terms or a set.", "terms")


class CodingRequest(Signed):
    set = name_field(required=True)
    codes = fields.Dict(
        term_field(),
        term_field(),
        validate=validate.Length(1, MAX_TERMS),
        metadata={"description": "Chosen codes, by member."},
    )
    min_score = share_field(f"Store each best suggestion from this score. Without codes, {SURE_SCORE}.")


class GapsRequest(Schema):
    set = name_field(metadata={"description": "Its members, in place of the key phrases."})
    limit = count_field(1, 10_000, load_default=100)
    max_score = share_field("A term is missing if its codes' scores sum to less.", load_default=0.5)
    where = MetaFilter()

    @validates_schema
    def _filters_key_phrases(self, data: Json, **_: object) -> None:
        if data.get("where") and "set" in data:
            raise ValidationError("It chooses the documents for key phrases, so leave out the set.", "where")
