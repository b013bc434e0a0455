from marshmallow import Schema, fields, validate

from termloom_shared.schemas.common import (
    MAX_TERM_LENGTH,
    MAX_TERMS,
    PageQuery,
    choice_field,
    count_field,
    format_field,
    name_field,
    page_of,
    share_field,
    term_field,
    terms_field,
)
from termloom_shared.schemas.judgements import Judging, LogOwnerSchema, VerdictCounts, change_field
from termloom_shared.schemas.sets import TABLE_FORMATS
from termloom_shared.schemas.thesauri import Publishing

MAX_DEFINITION_LENGTH = 4000


def _about(description: str) -> dict[str, str]:
    return {"description": description}


class GlossarySchema(LogOwnerSchema, VerdictCounts):
    name = fields.String(required=True, metadata=_about("That of its files."))


class ChangedGlossarySchema(GlossarySchema):
    change = change_field()


class DefinitionSchema(Schema):
    text = fields.String(required=True)
    document = fields.String(allow_none=True, metadata=_about("Null if a person wrote it."))


class GlossaryConceptSchema(Schema):
    term = fields.String(required=True, metadata=_about("Its preferred name."))
    aliases = fields.List(fields.String(), metadata=_about("Its abbreviations, spellings and synonyms."))
    forms = fields.List(fields.String(), metadata=_about("The aliases, and the inflections of all names."))
    count = fields.Integer(metadata=_about("The matches of `term`."))
    total = fields.Integer(metadata=_about("The matches of `term` and of the aliases, added up."))
    score = fields.Float(metadata=_about("The chance that it is a term of the domain."))
    sure = fields.Boolean(metadata=_about("Accepted, or likely enough to be published unjudged."))
    verdict = fields.String(allow_none=True)
    definition = fields.Nested(DefinitionSchema, allow_none=True)
    member_of = fields.List(fields.String(), metadata=_about("The sets that have one of its names."))
    code = fields.String(allow_none=True)


class GlossaryProposalSchema(GlossaryConceptSchema):
    examples = fields.List(fields.Dict(), metadata=_about("Mentions, as the concordance has them."))


def versioned_page(item: type[Schema]) -> type[Schema]:
    page = page_of(item, from_model=True, counted=True)
    version = fields.Integer(metadata=_about("The judgements that it has learnt from. Send it as `seen`."))
    return type(page.__name__, (page,), {"version": version})


class ConceptFilter(Schema):
    accepted = fields.Boolean(metadata=_about("Only what people have accepted."))
    min_score = share_field("By default 0, but a SKOS file holds only what is sure.")
    set = name_field(metadata=_about("Only the members of this set."))
    defined = fields.Boolean(metadata=_about("Only those with a definition, or only those without."))
    contains = fields.String(validate=validate.Length(max=MAX_TERM_LENGTH), metadata=_about("In any name."))


class ConceptQuery(ConceptFilter, PageQuery):
    verdict = choice_field(
        ("accept", "reject", "undecided", "none"), metadata=_about("By default all but the rejected.")
    )
    term = term_field(metadata=_about("The concept that has this name, in any inflection; also if rejected."))


class ProposalQuery(Schema):
    limit = count_field(1, 200, load_default=20)


class GlossaryExportQuery(ConceptFilter, Publishing):
    format = format_field(*TABLE_FORMATS, "skos")


class Description(Schema):
    """It accepts the term. Null takes back what people wrote, and a field that is left out stays."""

    term = term_field(required=True)
    label = term_field(allow_none=True, metadata=_about("The concept's preferred name."))
    definition = fields.String(
        allow_none=True,
        validate=validate.Length(max=MAX_DEFINITION_LENGTH),
        metadata=_about("An empty one hides the corpus's, and accepts nothing."),
    )
    code = fields.String(
        allow_none=True, validate=validate.Length(1, 200), metadata=_about("Its id in another system.")
    )


class GlossaryJudgements(Judging):
    accept = terms_field(load_default=list, metadata=_about("Also terms that the glossary has missed."))
    reject = terms_field(load_default=list)
    undecided = terms_field(load_default=list, metadata=_about("They stay, and are not proposed again."))
    forget = terms_field(load_default=list, metadata=_about("Drops all that people have said of them."))
    describe = fields.List(
        fields.Nested(Description), validate=validate.Length(max=MAX_TERMS), load_default=list
    )
