from flask import Response, g
from marshmallow import Schema, fields
from sqlalchemy.orm import Session

from termloom_api.access import OPERATOR, require
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.freshness import awaited
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.archives.writing import write_archive
from termloom_shared.ledger.ledger import BUILD_LANE, Order
from termloom_shared.ledger.params import RestorationParams
from termloom_shared.plain import Json
from termloom_shared.staleness import Inputs, StoredResult

blueprint = Blueprint("archives", __name__)


class ImportQuery(Schema):
    keep_model = fields.Boolean(
        load_default=False,
        metadata={
            "description": "Take over the model instead of building it again. Workers run compiled code over "
            "its arrays, so this needs the server's own key and an archive from a server that you trust."
        },
    )


@blueprint.get("/corpora/<corpus>/archive")
@blueprint.doc(**DOWNLOAD)
def export_archive(corpus: str) -> Response:
    """Download a corpus with its model, sets, relations, thesauri and judgements"""
    corpus_id = awaited(corpus, _holding_deleted_text, True, lambda _, inputs, __: inputs.corpus.id)
    # Whoever may upload can test a guess at a masked id anyway.
    archive = write_archive(backends(), corpus_id, with_mask_key=g.role != "read")
    return download(archive, f"{corpus}.tar.zst", "application/zstd")


@blueprint.post("/corpora/<corpus>/archive")
@blueprint.arguments(ImportQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def import_archive(query: Json, corpus: str) -> str:
    """Fill an empty corpus from an archive"""
    if query["keep_model"]:
        require(OPERATOR)
    return submit_upload(
        corpus,
        "archive",
        lambda _session, _corpus, upload: Order(RestorationParams(upload=upload, **query), lane=BUILD_LANE),
    )


def _holding_deleted_text(_: Session, inputs: Inputs) -> list[StoredResult | None]:
    """A backup waits for nothing else: what is stale in it is made again after its import."""
    corpus = inputs.corpus
    results: list[StoredResult | None] = [
        one for one in inputs.results if one.predates(corpus.purge_revision)
    ]
    return [None, *results] if corpus.purged_revision < corpus.purge_revision else results
