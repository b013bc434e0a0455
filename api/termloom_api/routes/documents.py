import orjson
import pyarrow as pa
import pyarrow.compute as pc
from flask import Response, g, jsonify
from werkzeug.routing import PathConverter

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading, writing
from termloom_api.finding import find_corpus
from termloom_api.jobs import submit_once
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_api.stored_documents import (
    decode_place,
    documents_from,
    encode_place,
    find_document,
    stored_document,
)
from termloom_services.corpus.documents import document_rows
from termloom_services.corpus.filters import meta_test
from termloom_shared import exact_json
from termloom_shared.documents import later_parts
from termloom_shared.errors import InvalidInput
from termloom_shared.ledger.ledger import DOCUMENTS_LANE, Order
from termloom_shared.ledger.params import DeletionParams, FetchParams, JobParams, SplitParams, UploadParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import serial_of
from termloom_shared.schemas.common import page_of
from termloom_shared.schemas.documents import (
    MAX_ID_LENGTH,
    Deletion,
    DocumentContent,
    DocumentQuery,
    DocumentSchema,
    DocumentSummary,
    Split,
)
from termloom_shared.schemas.uploads import Fetch, UploadQuery
from termloom_shared.storage.sources import AllowedSource

_BEGINNING = 200


class _AnyText(PathConverter):
    """Ids are often paths and URLs, and may start with a slash."""

    regex = "(?s:.+)"
    part_isolating = False


blueprint = Blueprint("documents", __name__)
blueprint.record_once(lambda state: state.app.url_map.converters.update(text=_AnyText))


@blueprint.post("/corpora/<corpus>/documents")
@blueprint.arguments(UploadQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def upload_documents(query: Json, corpus: str) -> str:
    """Add the documents of one file, or of many as multipart"""
    return _upload(corpus, query.pop("filename", None), query)


@blueprint.post("/corpora/<corpus>/fetches")
@blueprint.arguments(Fetch)
@blueprint.job
def fetch_documents(body: Json, corpus: str) -> str:
    """Add the documents under an S3 prefix that the operator has allowed"""
    with reading() as session:
        find_corpus(session, corpus)
    AllowedSource(body["url"], g.workspace, backends().settings)
    return _submit(FetchParams(**body), corpus)


@blueprint.get("/corpora/<corpus>/documents")
@blueprint.arguments(DocumentQuery, location="query")
@blueprint.response(200, page_of(DocumentSummary))
def list_documents(query: Json, corpus: str) -> Response:
    """List documents in the order in which they came"""
    start = serial_of(*decode_place(query["cursor"])) if query["cursor"] else 0
    items: list[Json] = []
    following = None
    for places, table in documents_from(corpus, query["where"], query["file"], start, query["limit"] + 1):
        items += _summaries(places, table)
        if len(items) > query["limit"]:
            following = encode_place(*divmod(places[-1][0], 2**32))
    return jsonify(items=items[: query["limit"]], next=following)


@blueprint.get("/corpora/<corpus>/documents/<text:document>")
@blueprint.response(200, DocumentSchema)
def read_document(corpus: str, document: str) -> Json:
    """Read a document's stored text, which offsets count in"""
    return document_rows(stored_document(corpus, document))[0]


@blueprint.put("/corpora/<corpus>/documents/<text:document>")
@blueprint.arguments(DocumentContent)
@blueprint.job
def put_document(body: Json, corpus: str, document: str) -> str:
    """Add or replace one document"""
    if len(document) > MAX_ID_LENGTH:
        raise InvalidInput("invalid_request", f"An id has up to {MAX_ID_LENGTH} characters.")
    try:
        line = exact_json.dumps({"id": document, **body})
    except orjson.JSONEncodeError as error:
        raise InvalidInput("json_too_deep", "The meta is nested too deep. Flatten it.") from error
    options = {
        "text_field": "text",
        "id_field": "id",
        "encoding": "utf-8",
        "on_conflict": "merge",
        "is_put": True,
    }
    return _upload(corpus, "document.jsonl", options, line)


@blueprint.delete("/corpora/<corpus>/documents/<text:document>")
@blueprint.job
def delete_document(corpus: str, document: str) -> str:
    """Delete a document, from models and results too"""
    with reading() as session:
        has_parts = any(later_parts(session, find_corpus(session, corpus).id, [document]))
    if not has_parts:
        find_document(corpus, document)
    return _submit(DeletionParams(ids=[document], where={}), corpus)


@blueprint.post("/corpora/<corpus>/deletions")
@blueprint.arguments(Deletion)
@blueprint.job
def delete_documents(body: Json, corpus: str) -> str:
    """Delete documents by id, by their file or by a filter on their meta"""
    meta_test(body["where"])
    return _submit(DeletionParams(**body), corpus)


@blueprint.post("/corpora/<corpus>/splits")
@blueprint.arguments(Split)
@blueprint.job
def split_languages(body: Json, corpus: str) -> str:
    """Copy the documents into one corpus a language, named CORPUS-LANGUAGE"""
    return _submit(SplitParams(**body), corpus)


def _summaries(places: list[tuple[int, str]], table: pa.Table) -> list[Json]:
    lengths = pc.utf8_length(table["text"]).to_pylist()
    shortened = table.set_column(1, "text", pc.utf8_slice_codeunits(table["text"], 0, _BEGINNING))
    return [
        {
            "id": row["id"],
            "file": file or None,
            "meta": row["meta"],
            "characters": length,
            "beginning": row["text"],
        }
        for row, length, (_, file) in zip(
            document_rows(shortened, orjson.Fragment), lengths, places, strict=True
        )
    ]


def _upload(corpus: str, filename: str | None, options: Json, content: bytes | None = None) -> str:
    def order(_session: object, _corpus: object, upload: str) -> Order:
        return Order(UploadParams(upload=upload, **options), lane=DOCUMENTS_LANE)

    return submit_upload(corpus, filename, order, content)


def _submit(params: JobParams, corpus: str) -> str:
    with writing() as session:
        return submit_once(session, find_corpus(session, corpus), Order(params, lane=DOCUMENTS_LANE))
