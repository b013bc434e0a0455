from typing import Any

import orjson
from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from termloom_shared.plain import Json
from termloom_shared.schemas.common import (
    MAX_TERM_LENGTH,
    ModelLabel,
    Moment,
    PageQuery,
    choice_field,
    count_field,
    name_field,
    share_field,
    stale_field,
    term_field,
    terms_field,
)
from termloom_shared.schemas.judgements import Judging, LogOwnerSchema, change_field
from termloom_shared.schemas.resources import FileQuery

FORMATS = ("jsonl", "csv", "parquet", "solr", "elasticsearch", "mythes", "tei", "skos")
TYPES = ("synonym", "antonym", "broader", "narrower", "part", "whole", "related")
VERDICTS = ("accept", "reject", "add")
MAX_SWEEP_RUNS = 50


def _count(low: int, high: int, description: str) -> fields.Integer:
    return count_field(low, high, metadata={"description": description})


class Imprint(Schema):
    title = term_field(metadata={"description": "For the headers of exports."})
    licence = term_field(metadata={"description": "For the headers of exports."})


class AltTraining(Schema):
    architecture = choice_field(("cbow", "skipgram"))
    dimensions = count_field(2, 1024)
    window = count_field(1, 100)
    negatives = count_field(1, 100)
    hierarchical = fields.Boolean(metadata={"description": "Hierarchical softmax in place of negatives."})
    sample = share_field("Words with a larger share of the text are thinned out; 0 keeps all.")
    epochs = count_field(1, 200)
    learning_rate = fields.Float(validate=validate.Range(0.0001, 1))
    seed = count_field(0, 2**31 - 1)
    threads = _count(1, 256, "At most. By default all idle slots. Only 1 repeats its result exactly.")
    stop_words = terms_field(metadata={"description": "By default the corpus's, or else the language's."})
    rare_below = _count(0, 10**9, "Rarer words are served by skip-gram with hierarchical softmax.")


class AltOptions(AltTraining):
    vectors = name_field(metadata={"description": "Uploaded vectors to use instead of training."})
    min_share_of_best = share_field("Of the best neighbour's cosine; 0.8 by default.")
    min_cosine = share_field("0.46 by default.")
    pos_vote = fields.Boolean(
        metadata={"description": "Untagged words take their neighbours' part of speech."}
    )


class ThesaurusOptions(Imprint, AltOptions):
    method = choice_field(("default", "encoder", "alt"), load_default="default")
    word_lists = fields.List(
        name_field(),
        validate=validate.Length(max=1000),
        metadata={"description": "Only their words are headwords and suggestions."},
    )
    sources = terms_field(
        metadata={"description": "The attribution of the corpus, for the headers of exports."}
    )
    min_count = _count(1, 10**9, "Rarer words get no entry; 2 by default, and 5 for alt.")
    max_suggestions = _count(1, 100, "Synonyms an entry, and as many other suggestions; 10 by default.")
    min_length = _count(1, 100, "Shorter words are left out.")
    min_edit_distance = _count(0, 20, "From the headword; 2 by default for alt, otherwise 1.")
    sound_alike = choice_field(
        ("soundex", "cologne"), metadata={"description": "Drops what sounds like the headword."}
    )

    @validates_schema
    def _fit_together(self, given: Json, **_: Any) -> None:
        if given["method"] != "alt" and (names := given.keys() & _ALT_ONLY):
            raise ValidationError(dict.fromkeys(names, ("Applies only to the method alt.",)))
        if "vectors" in given and (names := given.keys() & _TRAINING_ONLY):
            raise ValidationError(dict.fromkeys(names, ("Uploaded vectors are not trained. Leave it out.",)))


_ALT_ONLY, _TRAINING_ONLY = set(AltOptions().fields), set(AltTraining().fields)


class NewThesaurus(ThesaurusOptions):
    name = name_field(required=True)


class ThesaurusSchema(LogOwnerSchema):
    name = fields.String(required=True)
    options = fields.Dict(required=True)
    model = fields.Nested(ModelLabel, allow_none=True)
    summary = fields.Dict(required=True)
    error = fields.Dict(allow_none=True, metadata={"description": "Why its inputs give no result."})
    stale = stale_field()
    created_at = Moment()
    updated_at = Moment()


class ChangedThesaurusSchema(ThesaurusSchema):
    change = change_field()


class Suggestion(Schema):
    term = fields.String(required=True)
    score = fields.Float(required=True)
    type = choice_field(TYPES, required=True)
    kind = fields.String(
        allow_none=True, metadata={"description": "derived, variant, abbreviation, long_form or sibling."}
    )
    sense = fields.Integer(allow_none=True, metadata={"description": "Synonyms of one sense share a number."})
    sure = fields.Boolean(metadata={"description": "It goes into a search engine's file by default."})
    doubt = fields.String(allow_none=True, metadata={"description": "What keeps a synonym from being sure."})
    accepted = fields.Boolean()
    set = fields.String(metadata={"description": "The set that says so, if one does."})
    follows = fields.Boolean(
        metadata={"description": "Only if it follows from other sure or accepted pairs."}
    )
    why = fields.String(metadata={"description": "In a lookup: why a search engine's file holds it, or not."})


class ThesaurusEntry(Schema):
    id = fields.String(required=True)
    headword = fields.String(required=True)
    forms = fields.List(fields.String(), required=True)
    pos = fields.String(allow_none=True)
    count = fields.Integer()
    definition = fields.Dict(allow_none=True, metadata={"description": "Its `text` and `document`."})
    related = fields.List(fields.Nested(Suggestion), required=True)


class EntryQuery(PageQuery):
    prefix = fields.String(validate=validate.Length(max=MAX_TERM_LENGTH), load_default="")


class LookupQuery(Schema):
    word = term_field(required=True)
    word_list = name_field(metadata={"description": "Answer only with words of this list."})
    term = term_field(
        metadata={"description": "Also say why this pair is in a search engine's file, or not."}
    )
    limit = count_field(1, 1000, load_default=20)


class LookupSchema(Schema):
    word = fields.String(required=True)
    entries = fields.List(fields.Nested(ThesaurusEntry), required=True)
    rejected = fields.List(fields.String(), required=True)
    nearest = fields.List(fields.String(), metadata={"description": "Close spellings of an unknown word."})
    pair = fields.Nested(lambda: PairReason())
    stale = stale_field()


class WordPair(Schema):
    headword = term_field(required=True)
    term = term_field(required=True)
    type = choice_field(TYPES, allow_none=True, metadata={"description": "What the term is to the headword."})


class PairJudgements(Judging):
    accept = fields.List(fields.Nested(WordPair), load_default=list)
    reject = fields.List(fields.Nested(WordPair), load_default=list)
    add = fields.List(fields.Nested(WordPair), load_default=list)
    forget = fields.List(fields.Nested(WordPair), load_default=list)


class PairJudgementSchema(WordPair):
    verdict = choice_field(VERDICTS, required=True)
    in_corpus = fields.Boolean(metadata={"description": "The thesaurus still knows both words."})


class PairQuery(PageQuery):
    headword = term_field()


class Publishing(Imprint):
    accepted = fields.Boolean(load_default=False, metadata={"description": "Only what people have accepted."})
    base = fields.String(
        validate=validate.Regexp(r'^[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]{0,1000}\Z'),
        metadata={"description": "The IRI that SKOS ids are appended to."},
    )


class ThesaurusExportQuery(Publishing):
    format = choice_field(FORMATS, load_default="jsonl")
    min_score = share_field(
        "Adds guesses to SKOS and, one way, to search rules; thins out the other formats."
    )


class RuleChangeQuery(PageQuery):
    accepted = fields.Boolean(load_default=False, metadata={"description": "As in the exports."})
    min_score = share_field("As in the exports.")


class PairReason(Schema):
    headword = fields.String(allow_none=True)
    term = fields.String(allow_none=True)
    in_file = fields.Boolean(metadata={"description": "A search engine's file holds it by default."})
    reason = fields.String(metadata={"description": "A code for `why`."})
    why = fields.String()


class RuleChange(PairReason):
    change = choice_field(("added", "removed"))


class RuleChangePage(Schema):
    items = fields.List(fields.Nested(RuleChange), required=True)
    next = fields.String(allow_none=True)
    exported_at = Moment()
    compared_with = Moment(allow_none=True, metadata={"description": "When the export before it was made."})


class PairQuestionQuery(Schema):
    limit = count_field(1, 1000, load_default=20)
    set = name_field(metadata={"description": "Only pairs with a member of this set."})


class PairQuestion(WordPair):
    score = fields.Float()
    kind = fields.String(allow_none=True)
    why = fields.String(metadata={"description": "Why it is not sure."})
    examples = fields.List(fields.Dict(), metadata={"description": "A sentence with each word."})


class PairQuestions(Schema):
    items = fields.List(fields.Nested(PairQuestion), required=True)
    stale = stale_field()


class _Sweep(fields.String):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            sweep = orjson.loads(super()._deserialize(value, *args, **kwargs))
        except orjson.JSONDecodeError:
            sweep = None
        if not isinstance(sweep, dict) or not all(isinstance(runs, list) and runs for runs in sweep.values()):
            raise ValidationError('Give a JSON object of lists, such as {"window": [5, 8, 12]}.')
        if sum(map(len, sweep.values())) > MAX_SWEEP_RUNS:
            raise ValidationError(f"A sweep has up to {MAX_SWEEP_RUNS} values in all.")
        return sweep


class ThesaurusEvaluationQuery(FileQuery):
    sweep = _Sweep(
        metadata={"description": 'Options to vary one at a time, as JSON: {"window": [5, 8, 12]}.'}
    )
    plots = choice_field(
        ("svg", "png", "none"), load_default="svg", metadata={"description": "PNG is in Base64."}
    )
