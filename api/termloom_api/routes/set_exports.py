from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.context import reading
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import built_model, find_corpus, labelled, load_part
from termloom_api.paging import page_by_offset
from termloom_services.annotation import Text
from termloom_services.corpus.matching import Occurrences
from termloom_services.corpus.words import WORDS, Words
from termloom_services.export.sets import export_members, export_mentions
from termloom_services.parts import TEXT
from termloom_services.results.concordance import in_documents
from termloom_services.results.members import describe_mentions, find_members, with_usage
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, current_model
from termloom_shared.records.sets import find_set
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.sets import (
    MemberSchema,
    SetExportQuery,
    SetMentionExportQuery,
    SetMentionQuery,
    SetMentionSchema,
)

blueprint = Blueprint("set exports", __name__)


@blueprint.get("/corpora/<corpus>/sets/<name>/members")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(MemberSchema, from_model=True))
def list_members(query: Json, corpus: str, name: str) -> Json:
    """List a set's members, oldest first"""
    members, model = _members(corpus, name)
    return labelled(
        page_by_offset(len(members), query, lambda part: _with_usage(members[part], model)), model
    )


@blueprint.get("/corpora/<corpus>/sets/<name>/export")
@blueprint.arguments(SetExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_members(query: Json, corpus: str, name: str) -> Response:
    """Export a set's members"""
    export = export_members(name, _with_usage(*_members(corpus, name)), query["format"])
    return download(export.chunks, f"{name}.{export.suffix}", export.media_type)


@blueprint.get("/corpora/<corpus>/sets/<name>/mentions")
@blueprint.arguments(SetMentionQuery, location="query")
@blueprint.response(200, page_of(SetMentionSchema, from_model=True))
def list_set_mentions(query: Json, corpus: str, name: str) -> Json:
    """List the mentions of a set's members, in the order of the text"""
    model = built_model(corpus)
    text, words, mentions, members = _mentions(corpus, name, model, query["where"])
    page = page_by_offset(
        len(mentions), query, lambda part: describe_mentions(text, words, mentions.take(part), members)
    )
    return labelled(page, model)


@blueprint.get("/corpora/<corpus>/sets/<name>/mentions/export")
@blueprint.arguments(SetMentionExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_set_mentions(query: Json, corpus: str, name: str) -> Response:
    """Export every mention of a set's members, with offsets"""
    found = _mentions(corpus, name, built_model(corpus), query["where"])
    export = export_mentions(describe_mentions(*found), query["format"])
    return download(export.chunks, f"{name}-mentions.{export.suffix}", export.media_type)


def _members(corpus: str, name: str) -> tuple[list[Json], CorpusModel | None]:
    with reading() as session:
        record = find_corpus(session, corpus)
        members = judged_terms(session, find_set(session, record.id, name)).members()
        return members, current_model(session, record.id)


def _with_usage(members: list[Json], model: CorpusModel | None) -> list[Json]:
    if model is None:
        return [member | {"forms": [], "count": None} for member in members]
    return with_usage(load_part(model, TEXT), load_part(model, WORDS), members)


def _mentions(
    corpus: str, name: str, model: CorpusModel, where: Json
) -> tuple[Text, Words, Occurrences, list[Json]]:
    members, _ = _members(corpus, name)
    text, words = load_part(model, TEXT), load_part(model, WORDS)
    return text, words, in_documents(text, find_members(words, members), where).longest(), members
