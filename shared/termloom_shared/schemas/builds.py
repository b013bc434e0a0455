from marshmallow import Schema, fields

from termloom_shared.schemas.common import count_field


class PreprocessingSettings(Schema):
    parse_budget = count_field(
        0, 10**12, metadata={"description": "Tokens to parse; by default it suits the corpus."}
    )


class TrainingSettings(Schema):
    dimensions = count_field(8, 1000)
    epochs = count_field(1, 100)
    window = count_field(1, 50)
    min_count = count_field(1, 10**6)
    seed = count_field(0, 2**31 - 1)


class BuildSettings(PreprocessingSettings, TrainingSettings):
    preliminary = fields.Boolean(
        load_default=True,
        metadata={"description": "Publish a quick model early in a large corpus's first build."},
    )
