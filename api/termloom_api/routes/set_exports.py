from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import load_part
from termloom_api.paging import page_by_offset
from termloom_api.sets import ServedSet, served_set
from termloom_services.annotation import Text
from termloom_services.corpus.matching import Occurrences
from termloom_services.corpus.words import WORDS, Words
from termloom_services.export.sets import export_members, export_mentions
from termloom_services.parts import TEXT
from termloom_services.results.concordance import in_documents
from termloom_services.results.members import describe_mentions, find_members, with_usage
from termloom_shared.plain import Json
from termloom_shared.records.corpora import no_model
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
    found = served_set(corpus, name)
    members = found.members
    page = page_by_offset(
        len(members), query, lambda part: _with_usage(members[part], found), _names(members)
    )
    return page | found.model.labels


@blueprint.get("/corpora/<corpus>/sets/<name>/export")
@blueprint.arguments(SetExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_members(query: Json, corpus: str, name: str) -> Response:
    """Export a set's members"""
    found = served_set(corpus, name, fresh=True)
    export = export_members(name, _with_usage(found.members, found), query["format"])
    return download(export.chunks, f"{name}.{export.suffix}", export.media_type)


@blueprint.get("/corpora/<corpus>/sets/<name>/mentions")
@blueprint.arguments(SetMentionQuery, location="query")
@blueprint.response(200, page_of(SetMentionSchema, from_model=True))
def list_set_mentions(query: Json, corpus: str, name: str) -> Json:
    """List the mentions of a set's members, in the order of the text"""
    found = served_set(corpus, name)
    text, words, mentions, members = _mentions(found, query["where"])
    page = page_by_offset(
        len(mentions),
        query,
        lambda part: describe_mentions(text, words, mentions.take(part), members),
        [found.model.labels["model"]["number"], len(mentions), _names(members)],
    )
    return page | found.model.labels


@blueprint.get("/corpora/<corpus>/sets/<name>/mentions/export")
@blueprint.arguments(SetMentionExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_set_mentions(query: Json, corpus: str, name: str) -> Response:
    """Export every mention of a set's members, with offsets"""
    found = _mentions(served_set(corpus, name, fresh=True), query["where"])
    export = export_mentions(describe_mentions(*found), query["format"])
    return download(export.chunks, f"{name}-mentions.{export.suffix}", export.media_type)


def _names(members: list[Json]) -> list[Json]:
    """Most judgements leave them, and so the cursors, as they are."""
    return [{"term": one["term"], "aliases": one["aliases"]} for one in members]


def _with_usage(members: list[Json], found: ServedSet) -> list[Json]:
    if (model := found.model.record) is None:
        return [member | {"forms": [], "count": None} for member in members]
    return with_usage(
        load_part(model, TEXT), load_part(model, WORDS), members, found.model.deletions.documents
    )


def _mentions(found: ServedSet, where: Json) -> tuple[Text, Words, Occurrences, list[Json]]:
    if (model := found.model.record) is None:
        raise no_model(found.model.corpus)
    text, words, members = load_part(model, TEXT), load_part(model, WORDS), found.members
    mentions = in_documents(text, find_members(words, members), where, found.model.deletions.documents)
    return text, words, mentions.longest(), members
