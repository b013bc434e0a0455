"""Uploaded vectors and word lists, and downloads of vectors."""

from flask import Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading, writing
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import checked_name, find_corpus, find_model
from termloom_api.jobs import submit_once
from termloom_api.paging import page
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.errors import InvalidInput, NotFound
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import VectorExportParams, VectorsUploadParams, WordListUploadParams
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.resources import VECTORS, WORD_LIST, Resource, find_resource
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.resources import (
    RESERVED_NAMES,
    TRAINED_VECTORS,
    FileQuery,
    NewVectors,
    NewWordList,
    ResourceSchema,
    VectorExport,
    WordListQuery,
)

blueprint = Blueprint("resources", __name__)


@blueprint.post("/corpora/<corpus>/word-lists")
@blueprint.arguments(NewWordList, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def upload_word_list(query: Json, corpus: str) -> str:
    """Create or replace a word list from plain lists, tables and FreeDict dictionaries"""
    return _upload(WORD_LIST, corpus, query)


@blueprint.put("/corpora/<corpus>/word-lists/<name>")
@blueprint.arguments(WordListQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def put_word_list(query: Json, corpus: str, name: str) -> str:
    """Create or replace a word list"""
    return _upload(WORD_LIST, corpus, {**query, "name": checked_name(name)})


@blueprint.get("/corpora/<corpus>/word-lists")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(ResourceSchema))
def list_word_lists(query: Json, corpus: str) -> Json:
    """List word lists by name"""
    return _list(WORD_LIST, corpus, query)


@blueprint.get("/corpora/<corpus>/word-lists/<name>")
@blueprint.response(200, ResourceSchema)
def read_word_list(corpus: str, name: str) -> Resource:
    """Describe a word list"""
    return _read(WORD_LIST, corpus, name)


@blueprint.delete("/corpora/<corpus>/word-lists/<name>")
@blueprint.response(204)
def delete_word_list(corpus: str, name: str) -> None:
    """Delete a word list; thesauri made with it stay"""
    _delete(WORD_LIST, corpus, name)


@blueprint.post("/corpora/<corpus>/vectors")
@blueprint.arguments(NewVectors, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def upload_vectors(query: Json, corpus: str) -> str:
    """Create or replace vectors from a word2vec, GloVe or .vec file"""
    return _upload(VECTORS, corpus, query)


@blueprint.put("/corpora/<corpus>/vectors/<name>")
@blueprint.arguments(FileQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def put_vectors(query: Json, corpus: str, name: str) -> str:
    """Create or replace vectors"""
    return _upload(VECTORS, corpus, {**query, "name": checked_name(name)})


@blueprint.get("/corpora/<corpus>/vectors")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(ResourceSchema))
def list_vectors(query: Json, corpus: str) -> Json:
    """List uploaded vectors by name"""
    return _list(VECTORS, corpus, query)


@blueprint.get("/corpora/<corpus>/vectors/<name>")
@blueprint.response(200, ResourceSchema)
def read_vectors(corpus: str, name: str) -> Resource:
    """Describe uploaded vectors"""
    return _read(VECTORS, corpus, name)


@blueprint.delete("/corpora/<corpus>/vectors/<name>")
@blueprint.response(204)
def delete_vectors(corpus: str, name: str) -> None:
    """Delete uploaded vectors; thesauri made with them stay"""
    _delete(VECTORS, corpus, name)


@blueprint.post("/corpora/<corpus>/vector-exports")
@blueprint.arguments(VectorExport)
@blueprint.job
@needs("read")
def export_vectors(body: Json, corpus: str) -> str:
    """Write vectors in word2vec's format; the result's `id` names the download"""
    with writing() as session:
        record, model_id = find_corpus(session, corpus), None
        if body["vectors"] in TRAINED_VECTORS:
            model_id = find_model(session, record).id
        else:
            find_resource(session, record.id, VECTORS, body["vectors"])
        return submit_once(session, record, Order(VectorExportParams(**body), model_id=model_id))


@blueprint.get("/corpora/<corpus>/vector-exports/<export>")
@blueprint.doc(**DOWNLOAD)
def download_vectors(corpus: str, export: str) -> Response:
    """Download exported vectors"""
    with reading() as session:
        own = select(Artifact).filter_by(corpus_id=find_corpus(session, corpus).id, kind="vector_export")
        artifact = session.scalar(own.filter_by(id=export))
    if artifact is None:
        raise NotFound("export_not_found", "There is no such export, or its vectors are gone. Export again.")
    [(filename, measures)] = artifact.files.items()
    chunks = backends().store.stream(f"{artifact.prefix}/{filename}", measures)
    return download(chunks, filename, "application/octet-stream")


def _upload(kind: str, corpus: str, query: Json) -> str:
    if kind == VECTORS and query["name"] in RESERVED_NAMES:
        raise InvalidInput("invalid_request", f"name: {query['name']} names trained vectors. Choose another.")

    def order(_session: Session, _corpus: CorpusRecord, upload: str) -> Order:
        params = VectorsUploadParams if kind == VECTORS else WordListUploadParams
        return Order(params(upload=upload, **query), lane=f"{kind}-{query['name']}")

    return submit_upload(corpus, query.pop("filename", query["name"]), order)


def _list(kind: str, corpus: str, query: Json) -> Json:
    with reading() as session:
        records = select(Resource).filter_by(corpus_id=find_corpus(session, corpus).id, kind=kind)
        return page(session, records, Resource.name, query)


def _read(kind: str, corpus: str, name: str) -> Resource:
    with reading() as session:
        return find_resource(session, find_corpus(session, corpus).id, kind, name)


def _delete(kind: str, corpus: str, name: str) -> None:
    with writing() as session:
        record = find_resource(session, find_corpus(session, corpus).id, kind, name)
        session.delete(record)
        backends().ledger.request_cleanup(session, record.corpus_id)
