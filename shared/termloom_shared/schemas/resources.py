from marshmallow import Schema, fields, validate

from termloom_shared.schemas.common import Moment, name_field
from termloom_shared.schemas.uploads import MAX_FILENAME_LENGTH

_OF_TERMS = ("units", "summed", "word2vecf")
TRAINED_VECTORS = ("words", "lemmas", *_OF_TERMS, *(f"{kind}-quantifiers" for kind in _OF_TERMS))
RESERVED_NAMES = (*TRAINED_VECTORS, "sparse", "sparse-quantifiers")


class FileQuery(Schema):
    filename = fields.String(
        validate=validate.Length(1, MAX_FILENAME_LENGTH),
        metadata={"description": "The name of the file in the body. Multipart bodies name their own."},
    )


class WordListQuery(FileQuery):
    side = fields.String(
        validate=validate.OneOf(("headwords", "translations")),
        metadata={"description": "Of a TEI dictionary. By default, the side in the corpus's language."},
    )


class NewVectors(FileQuery):
    name = name_field(required=True)


class NewWordList(WordListQuery):
    name = name_field(required=True)


class ResourceSummary(Schema):
    words = fields.Integer(required=True)
    dimensions = fields.Integer()
    sources = fields.List(fields.String())


class ResourceSchema(Schema):
    name = fields.String(required=True)
    summary = fields.Nested(ResourceSummary, required=True)
    created_at = Moment()


class VectorExport(Schema):
    vectors = name_field(
        load_default="lemmas",
        metadata={"description": f"{', '.join(TRAINED_VECTORS)}, or the name of uploaded ones."},
    )
    binary = fields.Boolean(load_default=False, metadata={"description": "word2vec's binary format."})
