from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import load_part
from termloom_api.paging import page_by_offset
from termloom_api.set_mentions import names_of
from termloom_api.sets import ServedSet, served_set
from termloom_services.corpus.words import WORDS
from termloom_services.export.sets import export_members
from termloom_services.parts import TEXT
from termloom_services.results.members import with_usage
from termloom_shared.plain import Json
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.sets import (
    MemberSchema,
    SetExportQuery,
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
        len(members), query, lambda part: _with_usage(members[part], found), names_of(members)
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


def _with_usage(members: list[Json], found: ServedSet) -> list[Json]:
    if (model := found.model.record) is None:
        return [member | {"forms": [], "count": None} for member in members]
    return with_usage(
        load_part(model, TEXT), load_part(model, WORDS), members, found.model.deletions.documents
    )
