from flask import Response

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import built_model, find_corpus, find_model, labelled, load_part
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
@blueprint.response(200, page_of(CompletionSchema))
def complete_term(query: Json, corpus: str) -> Json:
    """Complete what a user has typed to the commonest terms"""
    terms = load_part(built_model(corpus, allow_preliminary=True), TERMS)
    return {"items": complete(terms, **query), "next": None}


@blueprint.get("/corpora/<corpus>/terms")
@blueprint.arguments(TermQuery, location="query")
@blueprint.response(200, page_of(TermSchema, from_model=True))
def list_terms(query: Json, corpus: str) -> Json:
    """List terms, commonest first"""
    model, paging = built_model(corpus), {name: query.pop(name) for name in ("limit", "cursor")}
    terms = load_part(model, TERMS)
    ids = select_terms(terms, **query)
    return labelled(page_by_offset(len(ids), paging, lambda part: describe_terms(terms, ids[part])), model)


@blueprint.get("/corpora/<corpus>/terms/export")
@blueprint.arguments(TermExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_terms(query: Json, corpus: str) -> Response:
    """Export terms, commonest first"""
    terms, format = load_part(built_model(corpus), TERMS), query.pop("format")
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
            find_model(session, background)
            body["background"] = background.id
        return submit_once(
            session, record, Order(KeyPhrasesParams(**body), model_id=find_model(session, record).id)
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
            session, record, Order(SetSuggestionsParams(**body), model_id=find_model(session, record).id)
        )
