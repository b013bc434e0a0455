from typing import Any

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from termloom_shared.errors import LimitExceeded
from termloom_shared.plain import Json
from termloom_shared.schemas.common import (
    MAX_TERMS,
    ModelLabel,
    Moment,
    PageQuery,
    count_field,
    format_field,
    name_field,
    share_field,
    stale_field,
    term_field,
)
from termloom_shared.schemas.judgements import Judging, LogOwnerSchema
from termloom_shared.schemas.meta import MetaFilterText
from termloom_shared.schemas.uploads import MAX_FILENAME_LENGTH, FileOptions

METHODS = ("default", "ice", "exact", "pairs", "embedding", "arguments")
ENTITY_TYPES = ("person", "organization", "location", "group", "product", "event", "date", "quantity", "misc")
MAX_SEED_PAIRS, MAX_SEED_WORDINGS = 10_000, 100
MAX_NEW_CHARACTERS = 1_000_000


def _pattern_id(**options: Any) -> fields.String:
    return fields.String(
        validate=validate.Regexp(r"^p[0-9a-f]{16}(?!\n)$", error="Not the id of a pattern."), **options
    )


def _judged_ids() -> fields.List:
    one = fields.String(
        validate=validate.Regexp(r"^p?[0-9a-f]{16}(?!\n)$", error="Not the id of a mention or pattern.")
    )
    return _list(one, MAX_TERMS)


def _list(item: fields.Field, most: int) -> fields.List:
    return fields.List(item, validate=validate.Length(max=most), load_default=list)


class RelationArguments(Schema):
    """A side with neither a set nor types takes any term."""

    head_set = name_field(load_default=None)
    tail_set = name_field(load_default=None)
    head_types = _list(fields.String(validate=validate.OneOf(ENTITY_TYPES)), len(ENTITY_TYPES))
    tail_types = _list(fields.String(validate=validate.OneOf(ENTITY_TYPES)), len(ENTITY_TYPES))


class RelationDefinition(RelationArguments):
    seed_pairs = _list(fields.List(term_field(), validate=validate.Length(equal=2)), MAX_SEED_PAIRS)
    seed_verbs = _list(term_field(), MAX_SEED_WORDINGS)
    seed_patterns = _list(_pattern_id(), MAX_SEED_WORDINGS)
    method = fields.String(validate=validate.OneOf(METHODS), load_default="default")
    similarity = share_field("The cut-off k of `embedding` and `arguments`.", load_default=0.7)
    symmetric = fields.Boolean(
        load_default=False,
        dump_default=False,
        metadata={"description": "It holds both ways, so a pair is one row in whichever order it occurs."},
    )

    @validates_schema
    def _has_seeds(self, data: Json, **_: Any) -> None:
        if not (data["seed_pairs"] or data["seed_verbs"] or data["seed_patterns"]):
            raise ValidationError("Give seed_verbs, seed_pairs or seed_patterns to start from.", "seed_verbs")


class NewRelation(RelationDefinition):
    name = name_field(required=True)


class RelationSuggestionRequest(RelationArguments):
    limit = count_field(1, 1000, load_default=20)


class RelationJudgementCounts(Schema):
    accepted = fields.Integer()
    rejected = fields.Integer()
    unmatched = fields.Integer(metadata={"description": "Those whose mention or pattern is no longer found."})


class RelationSchema(NewRelation, LogOwnerSchema):
    candidates = fields.Integer()
    mentions = fields.Integer()
    pairs = fields.Integer()
    cutoff = fields.Float(metadata={"description": "The least confidence of the mentions in the result."})
    judgements = fields.Nested(RelationJudgementCounts)
    notes = fields.List(fields.String())
    followed = fields.List(
        fields.String(),
        allow_none=True,
        metadata={
            "description": "In a large corpus, the stems whose sentences were searched. Null: all were."
        },
    )
    error = fields.Dict(allow_none=True, metadata={"description": "Why its inputs give no result."})
    stale = stale_field()
    model = fields.Nested(ModelLabel, allow_none=True)
    created_at = Moment()


class RelationJudgements(Judging):
    """Ids of mentions and of patterns."""

    accept = _judged_ids()
    reject = _judged_ids()
    undecided = _judged_ids()

    @validates_schema
    def _one_verdict_each(self, data: Json, **_: Any) -> None:
        accept, reject, undecided = (set(data[name]) for name in ("accept", "reject", "undecided"))
        if twice := accept & reject | undecided & (accept | reject):
            raise ValidationError(f"{min(twice)} is in two of the lists. Keep it in one.", "accept")


class RelationJudgementSchema(Schema):
    id = fields.String(required=True)
    kind = fields.String(validate=validate.OneOf(("mention", "pattern")))
    judgement = fields.String(validate=validate.OneOf(("accepted", "rejected")))
    matched = fields.Boolean()
    document = fields.String(dump_default=None, allow_none=True)
    head = fields.String(dump_default=None, allow_none=True)
    tail = fields.String(dump_default=None, allow_none=True)
    phrase = fields.String(dump_default=None, allow_none=True)


class RelationArgumentSchema(Schema):
    text = fields.String(required=True)
    start = fields.Integer(required=True)
    end = fields.Integer(required=True)
    member = fields.String(required=True)


class RelationMentionSchema(Schema):
    """Offsets count characters in the document."""

    id = fields.String(required=True)
    document = fields.String(required=True)
    sentence = fields.String(required=True)
    sentence_start = fields.Integer(required=True)
    head = fields.Nested(RelationArgumentSchema, required=True)
    tail = fields.Nested(RelationArgumentSchema, required=True)
    confidence = fields.Float(required=True)
    assertion = fields.String(required=True, validate=validate.OneOf(("affirmed", "uncertain", "negated")))
    pattern = fields.String(required=True)
    pattern_id = fields.String(allow_none=True)
    judgement = fields.String(allow_none=True)
    meta = fields.Dict()


class RelationPairSchema(Schema):
    head = fields.String(required=True)
    tail = fields.String(required=True)
    mentions = fields.Integer()
    documents = fields.Integer()
    confidence = fields.Float()
    assertion = fields.String()
    confirmed = fields.Boolean(metadata={"description": "A person accepted one of its mentions."})
    document = fields.String()
    sentence = fields.String()


class RelationPatternSchema(Schema):
    id = fields.String(required=True)
    phrase = fields.String(required=True)
    mentions = fields.Integer()
    pairs = fields.Integer()
    confidence = fields.Float()
    judgement = fields.String(allow_none=True)
    examples = fields.List(fields.Nested(RelationMentionSchema))


class RelationQuestions(Schema):
    items = fields.List(fields.Nested(RelationMentionSchema), required=True)
    stale = stale_field()


class QuestionQuery(Schema):
    limit = count_field(1, 100, load_default=20)


class MentionFilter(Schema):
    min_confidence = share_field("Default: the relation's cut-off.")
    negated = fields.Boolean(metadata={"description": "Include negated mentions."})
    pattern = _pattern_id()
    head = term_field()
    tail = term_field()
    where = MetaFilterText()


class RelationRowsQuery(MentionFilter, PageQuery):
    pass


class RelationPatternQuery(PageQuery):
    status = fields.String(validate=validate.OneOf(("open", "found", "judged")), load_default="open")


class RelationExportQuery(MentionFilter):
    format = format_field("jsonl", "csv", "parquet", "ttl")
    rows = fields.String(validate=validate.OneOf(("mentions", "pairs")), load_default="mentions")


class ExtractionDocument(Schema):
    id = fields.String(validate=validate.Length(1, MAX_FILENAME_LENGTH))
    text = fields.String(required=True)


class _ExtractionChoice(Schema):
    min_confidence = share_field(load_default=None)
    negated = fields.Boolean(load_default=False)


class FileExtractionQuery(_ExtractionChoice, FileOptions):
    filename = fields.String(validate=validate.Length(1, MAX_FILENAME_LENGTH))


class ExtractionRequest(_ExtractionChoice):
    text = fields.String()
    documents = _list(fields.Nested(ExtractionDocument), MAX_TERMS)

    @validates_schema
    def _one_source(self, data: Json, **_: Any) -> None:
        if ("text" in data) == bool(data["documents"]):
            raise ValidationError("Send either text or documents.", "text")
        if sum(len(one["text"]) for one in data["documents"] or [data]) > MAX_NEW_CHARACTERS:
            detail = f"One call takes up to {MAX_NEW_CHARACTERS:,} characters."
            raise LimitExceeded("text_too_long", f"{detail} Send several, or add them to the corpus.")


class RelationEvaluationQuery(Schema):
    filename = fields.String(validate=validate.Length(1, MAX_FILENAME_LENGTH))
    type = term_field(
        load_default=None, metadata={"description": "The relation's type in the gold, if it has several."}
    )
    match = fields.String(validate=validate.OneOf(("exact", "loose")), load_default="exact")
