from collections.abc import Callable, Iterable

from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.freshness import Served
from termloom_api.paging import page_by_offset
from termloom_api.relations import judgements_by_id, open_relation, served_relation
from termloom_services.export.relations import relation_export
from termloom_services.results.mentions import describe_mentions
from termloom_services.results.relations import (
    Selection,
    describe_pairs,
    describe_patterns,
    pair_table,
    selected_patterns,
    selected_rows,
)
from termloom_shared.plain import Json
from termloom_shared.records.relations import RelationRecord
from termloom_shared.schemas.common import page_of
from termloom_shared.schemas.relations import (
    RelationExportQuery,
    RelationMentionSchema,
    RelationPairSchema,
    RelationPatternQuery,
    RelationPatternSchema,
    RelationRowsQuery,
)

blueprint = Blueprint("relation results", __name__)


@blueprint.get("/corpora/<corpus>/relations/<name>/mentions")
@blueprint.arguments(RelationRowsQuery, location="query")
@blueprint.response(200, page_of(RelationMentionSchema, counted=True, computed=True))
def list_relation_mentions(query: Json, corpus: str, name: str) -> Json:
    """List a relation's mentions, the surest first"""
    mentions, scores = open_relation(source := served_relation(corpus, name))
    rows = selected_rows(mentions, scores, _selection(query))
    return _page(source, query, len(rows), lambda part: describe_mentions(mentions, scores, rows[part]))


@blueprint.get("/corpora/<corpus>/relations/<name>/pairs")
@blueprint.arguments(RelationRowsQuery, location="query")
@blueprint.response(200, page_of(RelationPairSchema, counted=True, computed=True))
def list_relation_pairs(query: Json, corpus: str, name: str) -> Json:
    """List a relation's distinct pairs, the best attested first"""
    mentions, scores = open_relation(source := served_relation(corpus, name))
    pairs = pair_table(mentions, scores, selected_rows(mentions, scores, _selection(query)))
    return _page(source, query, len(pairs), lambda part: describe_pairs(mentions, scores, pairs[part]))


@blueprint.get("/corpora/<corpus>/relations/<name>/patterns")
@blueprint.arguments(RelationPatternQuery, location="query")
@blueprint.response(200, page_of(RelationPatternSchema, counted=True, computed=True))
def list_relation_patterns(query: Json, corpus: str, name: str) -> Json:
    """List the patterns most worth judging, those behind the result, or those judged"""
    mentions, scores = open_relation(source := served_relation(corpus, name))
    patterns = selected_patterns(mentions, scores, query["status"], list(judgements_by_id(corpus, name)))
    return _page(
        source, query, len(patterns), lambda part: describe_patterns(mentions, scores, patterns[part])
    )


@blueprint.get("/corpora/<corpus>/relations/<name>/export")
@blueprint.arguments(RelationExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def export_relation(query: Json, corpus: str, name: str) -> Response:
    """Download a relation's mentions or pairs"""
    mentions, scores = open_relation(served_relation(corpus, name, fresh=True))
    rows = selected_rows(mentions, scores, _selection(query))
    if query["rows"] == "pairs":
        described = describe_pairs(mentions, scores, pair_table(mentions, scores, rows))
    else:
        described = describe_mentions(mentions, scores, rows)
    export = relation_export(described, query["rows"], query["format"], corpus, name, scores.symmetric)
    return download(export.chunks, f"{name}-{query['rows']}.{export.suffix}", export.media_type)


def _selection(query: Json) -> Selection:
    return Selection(**{name: query[name] for name in Selection.__annotations__ if name in query})


def _page(
    source: Served[RelationRecord], query: Json, total: int, describe: Callable[[slice], Iterable[Json]]
) -> Json:
    version = [source.record.outcome_id, source.deletions.stored and source.corpus.purge_revision, total]
    return {**page_by_offset(total, query, describe, version), "total": total, **source.labels}
