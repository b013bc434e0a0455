from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import load_part
from termloom_api.freshness import served_model
from termloom_api.paging import page_by_offset
from termloom_api.stored_documents import stored_documents
from termloom_services.corpus.words import WORDS
from termloom_services.export.corpus import cleaned_text, conllu_text, documents_jsonl
from termloom_services.parts import TEXT
from termloom_services.results.concordance import find_lines
from termloom_shared.plain import Json
from termloom_shared.schemas.documents import Concordance, ConcordanceQuery, CorpusExportQuery

blueprint = Blueprint("text", __name__)


@blueprint.get("/corpora/<corpus>/concordance")
@blueprint.arguments(ConcordanceQuery, location="query")
@blueprint.response(200, Concordance)
def concordance(query: Json, corpus: str) -> Json:
    """Find a term or phrase in its sentences, whatever its case or inflection"""
    source = served_model(corpus, allow_preliminary=True)
    text, words = load_part(source.record, TEXT), load_part(source.record, WORDS)
    total, lines = find_lines(text, words, query["term"], query["where"], source.deletions.documents)
    page = page_by_offset(total, query, lines, [source.record.text_id, total])
    return {**page, "total": total, **source.labels}


@blueprint.get("/corpora/<corpus>/export")
@blueprint.arguments(CorpusExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def export_corpus(query: Json, corpus: str) -> Response:
    """Download the documents as JSON Lines, or the built corpus as cleaned text or CoNLL-U"""
    if query["format"] == "jsonl":
        tables = stored_documents(corpus, query["where"])
        return download(documents_jsonl(tables), f"{corpus}.jsonl", "application/x-ndjson")
    source = served_model(corpus, fresh=True)
    text = load_part(source.record, TEXT)
    if query["format"] == "text":
        return download(
            cleaned_text(text, source.corpus.stop_words, query["where"]), f"{corpus}.txt", "text/plain"
        )
    return download(conllu_text(text, query["where"]), f"{corpus}.conllu", "text/plain")
