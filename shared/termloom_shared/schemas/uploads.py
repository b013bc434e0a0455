from marshmallow import Schema, fields, validate

MAX_FILENAME_LENGTH = 1000


class UploadQuery(Schema):
    filename = fields.String(
        validate=validate.Length(1, MAX_FILENAME_LENGTH),
        metadata={"description": "The name of the file in the body. Multipart bodies name their own."},
    )
