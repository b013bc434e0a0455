from collections.abc import Iterator

from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.context import reading
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import find_corpus, find_model, load_part
from termloom_api.stored_documents import decode_place, encode_place, stored_documents
from termloom_services.corpus.documents import document_rows
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import WORDS
from termloom_services.export.corpus import cleaned_text, conllu_text, documents_jsonl
from termloom_services.parts import TEXT
from termloom_services.results.concordance import in_documents, lines
from termloom_shared.errors import Conflict
from termloom_shared.plain import Json
from termloom_shared.records.corpora import model_label
from termloom_shared.schemas.documents import Concordance, ConcordanceQuery, CorpusExportQuery

blueprint = Blueprint("text", __name__)


@blueprint.get("/corpora/<corpus>/concordance")
@blueprint.arguments(ConcordanceQuery, location="query")
@blueprint.response(200, Concordance)
def concordance(query: Json, corpus: str) -> Json:
    """Find a term or phrase in its sentences, whatever its case or inflection"""
    with reading() as session:
        model = find_model(session, find_corpus(session, corpus), allow_preliminary=True)
        label = model_label(session, model)
    revision, start = decode_place(query["cursor"]) if query["cursor"] else (model.revision, 0)
    if revision != model.revision:
        raise Conflict("model_changed", "The corpus was rebuilt since the last page. Start without a cursor.")
    text, words = load_part(model, TEXT), load_part(model, WORDS)
    found = in_documents(text, find(words, [query["term"]]), query["where"])
    end = start + query["limit"]
    following = encode_place(revision, end) if end < len(found) else None
    items = lines(text, words, found.take(slice(start, end)))
    return {"items": items, "next": following, "total": len(found), "model": label}


@blueprint.get("/corpora/<corpus>/export")
@blueprint.arguments(CorpusExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def export_corpus(query: Json, corpus: str) -> Response:
    """Download the documents as JSON Lines, or the built corpus as cleaned text or CoNLL-U"""
    if query["format"] == "jsonl":
        rows = _rows(corpus, query["where"])
        return download(documents_jsonl(rows), f"{corpus}.jsonl", "application/x-ndjson")
    with reading() as session:
        record = find_corpus(session, corpus)
        model = find_model(session, record)
    text = load_part(model, TEXT)
    if query["format"] == "text":
        return download(cleaned_text(text, record.stop_words, query["where"]), f"{corpus}.txt", "text/plain")
    return download(conllu_text(text, query["where"]), f"{corpus}.conllu", "text/plain")


def _rows(corpus: str, where: Json) -> Iterator[Json]:
    for rows, table in stored_documents(corpus, where):
        yield from document_rows(table.take(rows))
