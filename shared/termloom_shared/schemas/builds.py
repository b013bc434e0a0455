import re

from marshmallow import Schema, ValidationError, fields

from termloom_shared.schemas.common import LIMITS, count_field

_HUB_NAME = re.compile(r"(?!.*(--|\.\.|\.git$))\w[\w.-]{0,94}\w/\w([\w.-]{0,94}\w)?", re.ASCII)


def _check_encoder(value: object) -> None:
    if not (isinstance(value, bool) or (isinstance(value, str) and _HUB_NAME.fullmatch(value))):
        raise ValidationError("Give true, false or a name on Hugging Face such as intfloat/e5-small-v2.")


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
    encoder = fields.Raw(
        validate=_check_encoder,
        metadata={
            "type": ["boolean", "string"],
            "description": "A pretrained encoder for the corpus's sets: true for the language's default, or "
            "a name on Hugging Face. Later builds keep it, until one says false.",
        },
    )
    full = fields.Boolean(
        metadata={
            "description": "Train on the whole corpus, even if an increment to the last model would do."
        }
    )


class BuildSettings(PreprocessingSettings, TrainingSettings):
    preliminary = fields.Boolean(
        load_default=True,
        metadata={"description": "Publish a quick model early in a large corpus's first build."},
    )
