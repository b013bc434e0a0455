from typing import Any

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from termloom_shared.schemas.common import (
    MAX_TERMS,
    ModelLabel,
    PageQuery,
    format_field,
    share_field,
    stale_field,
    term_field,
)
from termloom_shared.schemas.meta import MetaFilter, MetaFilterText

MAX_ID_LENGTH = 1000


class DocumentQuery(PageQuery):
    file = fields.String(
        load_default=None, metadata={"description": "Only from this file, archive or folder."}
    )
    where = MetaFilterText()


class DocumentSummary(Schema):
    id = fields.String(required=True)
    file = fields.String(allow_none=True, metadata={"description": "The file that it came from, if any."})
    meta = fields.Dict(required=True)
    characters = fields.Integer(required=True)
    beginning = fields.String(required=True)


class DocumentContent(Schema):
    text = fields.String(required=True, validate=validate.Regexp(r"^\s*\S", error="Must not be blank."))
    meta = fields.Dict(keys=fields.String(), load_default=dict)


class DocumentSchema(DocumentContent):
    id = fields.String(required=True)


class Deletion(Schema):
    """With a filter, only those of the named documents and files that match it are deleted."""

    ids = fields.List(fields.String(), validate=validate.Length(1, MAX_TERMS))
    files = fields.List(
        fields.String(validate=validate.Length(min=1)),
        validate=validate.Length(1, MAX_TERMS),
        metadata={"description": "Files, archives or folders, by the names that they were sent under."},
    )
    where = MetaFilter()

    @validates_schema
    def _names_something(self, data: dict[str, Any], **kwargs: Any) -> None:
        if not (data.get("ids") or data.get("files") or data.get("where")):
            raise ValidationError("Give `ids`, `files` or a filter `where`.")


class Split(Schema):
    min_share = share_field(
        "A language with less of the documents and of the text joins the commonest.", load_default=0.01
    )


class ConcordanceQuery(PageQuery):
    term = term_field(required=True, metadata={"description": "Any word or phrase."})
    where = MetaFilterText()


class ConcordanceLine(Schema):
    document = fields.String()
    meta = fields.Dict()
    sentence = fields.String()
    sentence_start = fields.Integer()
    left = fields.String()
    text = fields.String()
    right = fields.String()
    start = fields.Integer()
    end = fields.Integer()


class Concordance(Schema):
    items = fields.List(fields.Nested(ConcordanceLine), required=True)
    next = fields.String(allow_none=True)
    total = fields.Integer()
    model = fields.Nested(ModelLabel)
    stale = stale_field()


class CorpusExportQuery(Schema):
    format = format_field("jsonl", "text", "conllu")
    where = MetaFilterText()
