from marshmallow import Schema, fields

from termloom_shared.schemas.common import count_field, name_field, terms_field


class ExpansionOptions(Schema):
    limit = count_field(1, 10_000, load_default=20)
    method = name_field(load_default="default")
    preliminary = fields.Boolean(
        load_default=False, metadata={"description": "Use the preliminary model while there is no full one."}
    )


class ExpansionRequest(ExpansionOptions):
    seeds = terms_field(at_least=1, required=True)
    rejected = terms_field()
    undecided = terms_field()
