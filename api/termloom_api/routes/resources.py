"""Uploaded vectors, word lists and vocabularies, and downloads of vectors."""

from flask import Response
from marshmallow import Schema
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading, writing
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import checked_name, find_corpus
from termloom_api.jobs import submit_once
from termloom_api.overtaking import stop_writers, unless_deleted
from termloom_api.paging import page
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.errors import InvalidInput, NotFound
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import (
    VectorExportParams,
    VectorsUploadParams,
    VocabularyUploadParams,
    WordListUploadParams,
)
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, require_model
from termloom_shared.records.resources import (
    VECTORS,
    VOCABULARY,
    WORD_LIST,
    Resource,
    find_resource,
    release_derived,
    resource_named,
)
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.resources import (
    RESERVED_NAMES,
    TRAINED_VECTORS,
    FileQuery,
    NewVectors,
    NewVocabulary,
    NewWordList,
    ResourceSchema,
    VectorExport,
    VocabularyQuery,
    VocabularySchema,
    WordListQuery,
)

blueprint = Blueprint("resources", __name__)

_UPLOADS: dict[str, type[VectorsUploadParams | WordListUploadParams | VocabularyUploadParams]] = {
    VECTORS: VectorsUploadParams,
    WORD_LIST: WordListUploadParams,
    VOCABULARY: VocabularyUploadParams,
}


def _add_routes(
    path: str, kind: str, post_query: type[Schema], put_query: type[Schema], **summaries: str
) -> None:
    """The five routes of one kind of resource, with a summary for each."""
    answer = VocabularySchema if kind == VOCABULARY else ResourceSchema

    @blueprint.post(path)
    @blueprint.arguments(post_query, location="query")
    @blueprint.doc(**FILE_BODY, summary=summaries["post"])
    @blueprint.job
    def upload_resource(query: Json, corpus: str) -> str:
        return _upload(kind, corpus, query)

    @blueprint.put(f"{path}/<name>")
    @blueprint.arguments(put_query, location="query")
    @blueprint.doc(**FILE_BODY, summary=summaries["put"])
    @blueprint.job
    def put_resource(query: Json, corpus: str, name: str) -> str:
        return _upload(kind, corpus, {**query, "name": checked_name(name)})

    @blueprint.get(path)
    @blueprint.arguments(PageQuery, location="query")
    @blueprint.doc(summary=summaries["list"])
    @blueprint.response(200, page_of(answer))
    def list_resources(query: Json, corpus: str) -> Json:
        with reading() as session:
            records = select(Resource).filter_by(corpus_id=find_corpus(session, corpus).id, kind=kind)
            return page(session, records, Resource.name, query)

    @blueprint.get(f"{path}/<name>")
    @blueprint.doc(summary=summaries["read"])
    @blueprint.response(200, answer)
    def read_resource(corpus: str, name: str) -> Resource:
        with reading() as session:
            return find_resource(session, find_corpus(session, corpus).id, kind, name)

    @blueprint.delete(f"{path}/<name>")
    @blueprint.doc(summary=summaries["delete"])
    @blueprint.response(204)
    def delete_resource(corpus: str, name: str) -> None:
        with writing() as session:
            corpus_id = find_corpus(session, corpus).id
            was_coming = stop_writers(session, corpus_id, kind, [_UPLOADS[kind].kind], name=name)
            if not was_coming or resource_named(session, corpus_id, kind, name):
                session.delete(record := find_resource(session, corpus_id, kind, name))
                release_derived(session, record)
            backends().ledger.request_cleanup(session, corpus_id)


_add_routes(
    "/corpora/<corpus>/word-lists",
    WORD_LIST,
    NewWordList,
    WordListQuery,
    post="Create or replace a word list from plain lists, tables and FreeDict dictionaries",
    put="Create or replace a word list",
    list="List word lists by name",
    read="Describe a word list",
    delete="Delete a word list; thesauri made with it go on using it",
)
_add_routes(
    "/corpora/<corpus>/vectors",
    VECTORS,
    NewVectors,
    FileQuery,
    post="Create or replace vectors from a word2vec, GloVe or .vec file",
    put="Create or replace vectors",
    list="List uploaded vectors by name",
    read="Describe uploaded vectors",
    delete="Delete uploaded vectors; thesauri made with them go on using them",
)
_add_routes(
    "/corpora/<corpus>/vocabularies",
    VOCABULARY,
    NewVocabulary,
    VocabularyQuery,
    post="Create or replace a vocabulary from SKOS, OBO or tables of codes and names",
    put="Create or replace a vocabulary",
    list="List uploaded vocabularies by name",
    read="Describe a vocabulary",
    delete="Delete a vocabulary; members keep the codes that were stored from it",
)


@blueprint.post("/corpora/<corpus>/vector-exports")
@blueprint.arguments(VectorExport)
@blueprint.job
@needs("read")
def export_vectors(body: Json, corpus: str) -> str:
    """Write vectors in word2vec's format; the result's `id` names the download"""
    with writing() as session:
        record, model_id = find_corpus(session, corpus), None
        if body["vectors"] in TRAINED_VECTORS:
            model_id = require_model(session, record).id
        else:
            find_resource(session, record.id, VECTORS, body["vectors"])
        return submit_once(session, record, Order(VectorExportParams(**body), model_id=model_id))


@blueprint.get("/corpora/<corpus>/vector-exports/<export>")
@blueprint.doc(**DOWNLOAD)
def download_vectors(corpus: str, export: str) -> Response:
    """Download exported vectors"""
    with reading() as session:
        record = find_corpus(session, corpus)
        artifact = session.scalar(
            select(Artifact).filter_by(corpus_id=record.id, kind="vector_export", id=export)
        )
        if artifact is None or not _is_of_live_text(session, record, artifact):
            raise NotFound(
                "export_not_found", "There is no such export, or its vectors are gone. Export again."
            )
    [(filename, measures)] = artifact.files.items()
    chunks = backends().store.stream(f"{artifact.prefix}/{filename}", measures)
    return download(chunks, filename, "application/octet-stream")


def _is_of_live_text(session: Session, corpus: CorpusRecord, artifact: Artifact) -> bool:
    """Whether it derives from uploaded vectors, or from a model that holds no deleted document."""
    while artifact.source_id:
        artifact = session.get_one(Artifact, artifact.source_id)
    trained = exists().where(
        CorpusModel.text_id == artifact.id, CorpusModel.revision >= corpus.purge_revision
    )
    return bool(session.scalar(select(trained | exists().where(Resource.artifact_id == artifact.id))))


def _upload(kind: str, corpus: str, query: Json) -> str:
    if kind == VECTORS and query["name"] in RESERVED_NAMES:
        raise InvalidInput("invalid_request", f"name: {query['name']} names trained vectors. Choose another.")

    def order(_session: Session, _corpus: CorpusRecord, upload: str) -> Order:
        return Order(_UPLOADS[kind](upload=upload, **query), lane=f"{kind}-{query['name']}")

    def find(session: Session, corpus_id: str, name: str) -> Resource | None:
        return resource_named(session, corpus_id, kind, name)

    filename = query.pop("filename", query["name"])
    return submit_upload(corpus, filename, unless_deleted(corpus, query["name"], find, order))
