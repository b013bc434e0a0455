from marshmallow import Schema, fields

from termloom_shared.schemas.common import LIMITS, count_field


class PreprocessingSettings(Schema):
    parse_budget = count_field(
        0, 10**12, metadata={"description": "Tokens to parse; by default it suits the corpus."}
    )


class TrainingSettings(Schema):
    dimensions = count_field(8, LIMITS.max_dimensions)
    epochs = count_field(1, LIMITS.max_epochs)
    window = count_field(1, LIMITS.max_window)
    min_count = count_field(1, 10**6)
    seed = count_field(0, 2**31 - 1)


class BuildSettings(PreprocessingSettings, TrainingSettings):
    preliminary = fields.Boolean(
        load_default=True,
        metadata={"description": "Publish a quick model early in a large corpus's first build."},
    )
