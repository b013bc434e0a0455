from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from termloom_shared.plain import Json
from termloom_shared.schemas.common import count_field, name_field, share_field, terms_field
from termloom_shared.schemas.sets import weights_field
from termloom_shared.schemas.uploads import MAX_FILENAME_LENGTH


class ScorerOptions(Schema):
    """For the methods other than the default."""

    k = count_field(1, 100, metadata={"description": "Neighbours that vote in kNN."})
    delta = share_field("The share of a seed's word that is taken out of a term.")
    gamma = share_field("The factor on the score of a term of several words.")
    negative_weight = share_field("How much the centroid of the rejected terms counts.")
    balance = fields.Boolean(metadata={"description": "Add low-ranked negatives up to the number of seeds."})


class MethodChoice(Schema):
    method = name_field(
        load_default="default", metadata={"description": "default, SCORER or SCORER.VECTORS."}
    )
    vectors = name_field(metadata={"description": "A kind of trained vectors, or the name of uploaded ones."})
    options = fields.Nested(ScorerOptions)
    min_count = count_field(
        1,
        10**9,
        metadata={"description": "Rarer terms are not proposed. Default: 1, and 3 for the thesis's scorers."},
    )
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


class GoldFile(Schema):
    """A list in text, CSV or XLSX."""

    name = fields.String(required=True, validate=validate.Length(1, MAX_FILENAME_LENGTH))
    base64 = fields.String(required=True)


class SetEvaluationRequest(Schema):
    gold = terms_field(at_least=1)
    gold_file = fields.Nested(GoldFile)
    seeds = terms_field(
        load_default=list, metadata={"description": "By default the two commonest gold terms."}
    )
    methods = fields.List(name_field(), validate=validate.Length(1, 200), load_default=lambda: ["default"])
    rounds = count_field(1, 100, load_default=10)
    per_round = count_field(1, 200, load_default=20)
    min_count = count_field(1, 10**9)
    plot = fields.String(load_default="precision", validate=validate.OneOf(["precision", "recall", "f1"]))

    @validates_schema
    def _one_gold(self, data: Json, **_: object) -> None:
        if ("gold" in data) == ("gold_file" in data):
            raise ValidationError("Give either gold or gold_file.")
