from flask import Response

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import find_corpus, load_part
from termloom_api.freshness import served_model
from termloom_api.jobs import submit_once
from termloom_api.paging import page_by_offset
from termloom_services.corpus.filters import meta_test
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.listing import describe_terms, select_terms
from termloom_services.corpus.terms.typos import complete
from termloom_services.export.sets import export_terms
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import KeyPhrasesParams, SetSuggestionsParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import require_model
from termloom_shared.schemas.common import page_of
from termloom_shared.schemas.terms import (
    CompletionQuery,
    CompletionSchema,
    KeyPhraseRequest,
    SuggestionRequest,
    TermExportQuery,
    TermQuery,
    TermSchema,
)

blueprint = Blueprint("terms", __name__)


@blueprint.get("/corpora/<corpus>/completions")
@blueprint.arguments(CompletionQuery, location="query")
@blueprint.response(200, page_of(CompletionSchema, from_model=True))
def complete_term(query: Json, corpus: str) -> Json:
    """Complete what a user has typed to the commonest terms"""
    source = served_model(corpus, allow_preliminary=True)
    return source.answer({"items": complete(load_part(source.record, TERMS), **query), "next": None})


@blueprint.get("/corpora/<corpus>/terms")
@blueprint.arguments(TermQuery, location="query")
@blueprint.response(200, page_of(TermSchema, from_model=True))
def list_terms(query: Json, corpus: str) -> Json:
    """List terms, commonest first"""
    source, paging = served_model(corpus), {name: query.pop(name) for name in ("limit", "cursor")}
    terms = load_part(source.record, TERMS)
    ids = select_terms(terms, **query)
    return source.answer(
        page_by_offset(len(ids), paging, lambda part: describe_terms(terms, ids[part]), source.record.text_id)
    )


@blueprint.get("/corpora/<corpus>/terms/export")
@blueprint.arguments(TermExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_terms(query: Json, corpus: str) -> Response:
    """Export terms, commonest first"""
    terms, format = load_part(served_model(corpus, fresh=True).record, TERMS), query.pop("format")
    export = export_terms(describe_terms(terms, select_terms(terms, **query)), format)
    return download(export.chunks, f"{corpus}-terms.{export.suffix}", export.media_type)


@blueprint.post("/corpora/<corpus>/key-phrases")
@blueprint.arguments(KeyPhraseRequest)
@blueprint.job
@needs("read")
def rank_key_phrases(body: Json, corpus: str) -> str:
    """Rank the terms that set a corpus, or some of its documents, apart"""
    meta_test(body["where"])
    with writing() as session:
        record = find_corpus(session, corpus)
        if "background" in body:
            background = find_corpus(session, body["background"])
            require_model(session, background)
            body["background"] = background.id
        return submit_once(
            session, record, Order(KeyPhrasesParams(**body), model_id=require_model(session, record).id)
        )


@blueprint.post("/corpora/<corpus>/set-suggestions")
@blueprint.arguments(SuggestionRequest)
@blueprint.job
@needs("read")
def suggest_sets(body: Json, corpus: str) -> str:
    """Suggest whole sets, each with seeds to start from"""
    meta_test(body["where"])
    with writing() as session:
        record = find_corpus(session, corpus)
        return submit_once(
            session, record, Order(SetSuggestionsParams(**body), model_id=require_model(session, record).id)
        )
