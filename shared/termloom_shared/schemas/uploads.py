from typing import Any

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

MAX_FILENAME_LENGTH = 1000

MASKS = ("email", "phone")


def _word(description: str, longest: int = 1000) -> fields.String:
    return fields.String(validate=validate.Length(1, longest), metadata={"description": description})


class Masks(Schema):
    mask = fields.List(
        fields.String(validate=validate.OneOf(MASKS)),
        validate=validate.Length(max=len(MASKS)),
        metadata={"description": "What to replace by asterisks, in texts, ids and meta."},
    )
    mask_patterns = fields.List(
        fields.String(validate=validate.Length(1, 1000)),
        validate=validate.Length(max=100),
        metadata={"description": "Regular expressions for more to mask."},
    )


class FileOptions(Schema):
    format = _word("By default told from each file's name and content.", 20)
    text_field = _word("The field or column with the text; several, parted by commas, are joined.")
    id_field = _word("The field or column with the id.")
    encoding = _word("By default detected.", 40)


class ReadingOptions(FileOptions, Masks):
    mirror = fields.Boolean(metadata={"description": "Delete the documents that this upload does not hold."})
    on_conflict = fields.String(
        validate=validate.OneOf(("replace", "keep", "merge")),
        metadata={
            "description": "replace: an id replaces its document, and a file all that came under its name. "
            "keep: both stay, and the new document gets another id. merge: an id replaces its document, and "
            "nothing else goes. By default a whole file replaces, a delta merges, "
            "and an unclear case is refused."
        },
    )

    @validates_schema
    def _agree(self, data: dict[str, Any], **kwargs: Any) -> None:
        if data.get("mirror") and data.get("on_conflict", "replace") != "replace":
            raise ValidationError("A mirror always replaces. Leave out `mirror` or `on_conflict`.")


class UploadQuery(ReadingOptions):
    filename = _word(
        "The name of the file in the body. Multipart bodies name their own.", MAX_FILENAME_LENGTH
    )
    stamp = _word("Any mark of the files' state. The corpus shows it until its documents change again.", 100)


class Fetch(ReadingOptions):
    url = fields.String(
        required=True,
        validate=validate.Length(1, 2000),
        metadata={"description": "s3://BUCKET/PREFIX, within a prefix that the operator has allowed."},
    )
