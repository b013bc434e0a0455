from marshmallow import Schema, fields, validate

from termloom_shared.schemas.common import MAX_TERM_LENGTH, PageQuery, count_field, format_field, name_field
from termloom_shared.schemas.meta import MetaFilter
from termloom_shared.schemas.sets import TABLE_FORMATS


class CompletionSchema(Schema):
    term = fields.String(metadata={"description": "The commonest spelling."})
    forms = fields.List(fields.String())
    count = fields.Integer()


class TermSchema(CompletionSchema):
    kind = fields.String(allow_none=True, metadata={"description": "The kind of name that it usually is."})
    complete = fields.Boolean(metadata={"description": "False for a likely fragment of a term."})


class CompletionQuery(Schema):
    prefix = fields.String(required=True, validate=validate.Length(max=MAX_TERM_LENGTH))
    limit = count_field(1, 100, load_default=10)


class TermFilter(Schema):
    min_count = count_field(1, 10**9)
    fragments = fields.Boolean(metadata={"description": "Include likely fragments of terms."})
    contains = fields.String(validate=validate.Length(max=MAX_TERM_LENGTH))


class TermQuery(TermFilter, PageQuery):
    pass


class TermExportQuery(TermFilter):
    format = format_field(*TABLE_FORMATS)


class KeyPhraseRequest(Schema):
    limit = count_field(1, 10_000, load_default=50)
    background = name_field(
        metadata={"description": "A corpus to compare with, instead of general language."}
    )
    where = MetaFilter()


class SuggestionRequest(Schema):
    limit = count_field(1, 100, load_default=10, metadata={"description": "Sets."})
    size = count_field(3, 100, load_default=12, metadata={"description": "The most members of a set."})
    where = MetaFilter()
