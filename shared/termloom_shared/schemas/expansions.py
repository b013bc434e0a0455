from marshmallow import Schema, fields, validate

from termloom_shared.schemas.common import count_field, name_field, terms_field
from termloom_shared.schemas.sets import weights_field


def _factor(description: str) -> fields.Float:
    return fields.Float(validate=validate.Range(0, 1), metadata={"description": description})


class ScorerOptions(Schema):
    """For the methods other than the default."""

    k = count_field(1, 100, metadata={"description": "Neighbours that vote in kNN."})
    delta = _factor("The share of a seed's word that is taken out of a term.")
    gamma = _factor("The factor on the score of a term of several words.")
    negative_weight = _factor("How much the centroid of the rejected terms counts.")
    balance = fields.Boolean(metadata={"description": "Add low-ranked negatives up to the number of seeds."})


class MethodChoice(Schema):
    method = name_field(
        load_default="default", metadata={"description": "default, SCORER or SCORER.VECTORS."}
    )
    vectors = name_field(metadata={"description": "A kind of trained vectors, or the name of uploaded ones."})
    options = fields.Nested(ScorerOptions)
    min_count = count_field(1, 10**9, metadata={"description": "Rarer terms are not proposed."})
    preliminary = fields.Boolean(
        load_default=False, metadata={"description": "Use the preliminary model while there is no full one."}
    )


class GivenTerms(Schema):
    seeds = terms_field(at_least=1, required=True)
    rejected = terms_field()
    undecided = terms_field()
    rivals = terms_field(metadata={"description": "Members of other sets, which count as weak negatives."})
    weights = weights_field()


class StoredTerms(Schema):
    rival_sets = fields.List(
        name_field(),
        validate=validate.Length(max=1000),
        metadata={"description": "By default, the corpus's other sets that hardly overlap with this one."},
    )


class ExpansionOptions(MethodChoice):
    limit = count_field(1, 10_000, load_default=20)


class ExpansionRequest(GivenTerms, ExpansionOptions):
    pass


class SetExpansionRequest(StoredTerms, ExpansionOptions):
    pass


class GrowthOptions(MethodChoice):
    size = count_field(1, 10_000, load_default=500, metadata={"description": "Stop at this many members."})
    stop_at_drift = fields.Boolean(
        load_default=True, metadata={"description": "Stop earlier if the set drifts."}
    )


class GrowthRequest(GivenTerms, GrowthOptions):
    pass


class SetGrowthRequest(StoredTerms, GrowthOptions):
    pass


class MapRequest(StoredTerms, MethodChoice):
    neighbours = count_field(0, 500, load_default=60)
