from marshmallow import Schema, fields, validate

from termloom_shared.choices import check_language
from termloom_shared.schemas.common import Moment, name_field
from termloom_shared.schemas.uploads import MAX_FILENAME_LENGTH

_OF_TERMS = ("units", "summed", "word2vecf")
TRAINED_VECTORS = ("words", "lemmas", *_OF_TERMS, *(f"{kind}-quantifiers" for kind in _OF_TERMS))
RESERVED_NAMES = (*TRAINED_VECTORS, "sparse", "sparse-quantifiers")


def _setting(description: str) -> fields.String:
    return fields.String(validate=validate.Length(1, 200), metadata={"description": description})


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


class VocabularyQuery(FileQuery):
    language = fields.String(
        validate=[validate.Length(1, 35), check_language],
        metadata={"description": "Of the names to take. By default the corpus's."},
    )
    code_field = _setting("A table's column of codes, if its header is not a usual one.")
    name_field = _setting("Its column of names.")
    encoding = _setting("By default detected.")


class NewVocabulary(VocabularyQuery):
    name = name_field(required=True)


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


class VocabularySummary(Schema):
    concepts = fields.Integer(required=True)
    names = fields.Integer(required=True)
    parents = fields.Integer(required=True, metadata={"description": "Links to a broader concept."})
    left_out = fields.Dict(fields.String(), fields.Integer(), metadata={"description": "Counts by cause."})
    notes = fields.List(fields.String())


class VocabularySchema(ResourceSchema):
    summary = fields.Nested(VocabularySummary, required=True)


class VectorExport(Schema):
    vectors = name_field(
        load_default="lemmas",
        metadata={"description": f"{', '.join(TRAINED_VECTORS)}, or the name of uploaded ones."},
    )
    binary = fields.Boolean(load_default=False, metadata={"description": "word2vec's binary format."})
