from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends
from termloom_api.deletions import Deletions
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import find_corpus
from termloom_api.judging import find_log
from termloom_api.mention_codes import coded_mentions
from termloom_api.paging import page_by_key, page_by_offset
from termloom_api.set_mentions import served_mentions
from termloom_services.export.sets import export_mentions
from termloom_services.results.set_mentions import NewNames, by_doubt
from termloom_shared.judgements.mention_edits import mention_id
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.plain import Json
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.set_mentions import (
    CodedMentionQuery,
    DoubtfulMentionQuery,
    FoundNameSchema,
    JudgedMentionSchema,
    SetMentionExportQuery,
    SetMentionQuery,
    SetMentionSchema,
)

blueprint = Blueprint("set mentions", __name__)


@blueprint.get("/corpora/<corpus>/sets/<name>/mentions")
@blueprint.arguments(CodedMentionQuery, location="query")
@blueprint.response(200, page_of(SetMentionSchema, from_model=True))
def list_set_mentions(query: Json, corpus: str, name: str) -> Json:
    """List a set's mentions, in the order of the text"""
    served = coded_mentions(corpus, name, query)
    return served.labels | page_by_offset(len(served.mentions.found), query, served.describe, served.version)


@blueprint.get("/corpora/<corpus>/sets/<name>/mentions/export")
@blueprint.arguments(SetMentionExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_set_mentions(query: Json, corpus: str, name: str) -> Response:
    """Export every mention of a set, with offsets"""
    served = coded_mentions(corpus, name, query, fresh=True)
    export = export_mentions(served.describe(), query["format"], "vocabulary" in query)
    return download(export.chunks, f"{name}-mentions.{export.suffix}", export.media_type)


@blueprint.get("/corpora/<corpus>/sets/<name>/doubtful-mentions")
@blueprint.arguments(DoubtfulMentionQuery, location="query")
@blueprint.response(200, page_of(SetMentionSchema, from_model=True))
def list_doubtful_mentions(query: Json, corpus: str, name: str) -> Json:
    """List the mentions that an open set's tagger is least sure of"""
    served = served_mentions(corpus, name, query | {"min_confidence": 0})
    mentions = served.mentions
    rows = by_doubt(served.words, mentions.found)
    return served.labels | page_by_offset(
        len(rows),
        query,
        lambda part: mentions.describe(served.text, served.words, rows[part]),
        served.version,
    )


@blueprint.get("/corpora/<corpus>/sets/<name>/new-names")
@blueprint.arguments(SetMentionQuery, location="query")
@blueprint.response(200, page_of(FoundNameSchema, from_model=True))
def list_new_names(query: Json, corpus: str, name: str) -> Json:
    """List the names that an open set's tagger found and that are no members, the commonest first"""
    served = served_mentions(corpus, name, query)
    names = NewNames.among(served.text, served.words, served.mentions.found)
    return served.labels | page_by_offset(
        len(names.count), query, lambda part: names.describe(served.text, served.words, part), served.version
    )


@blueprint.get("/corpora/<corpus>/sets/<name>/mention-judgements")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(JudgedMentionSchema))
def list_judged_mentions(query: Json, corpus: str, name: str) -> Json:
    """List the single mentions that people have accepted or rejected"""
    with backends().database.snapshot() as session:
        judged = JudgedTerms(find_log(session, SetLog, corpus, name).states()).mentions()
        record = find_corpus(session, corpus)
        deletions = Deletions.after(session, record, record.purged_revision)
    by_id = {mention_id(one): one for one in judged if one["document"] not in deletions.documents}
    found = page_by_key(by_id, query)
    return found | {"items": [by_id[id] | {"id": id} for id in found["items"]]}
