from termloom_api.blueprint import Blueprint
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.ledger.ledger import DOCUMENTS_LANE, Order
from termloom_shared.plain import Json
from termloom_shared.schemas.uploads import UploadQuery

blueprint = Blueprint("documents", __name__)


@blueprint.post("/corpora/<corpus>/documents")
@blueprint.arguments(UploadQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def upload_documents(query: Json, corpus: str) -> str:
    """Add the documents of one file, or of many as multipart"""
    filename = query.pop("filename", None)
    return submit_upload(
        corpus,
        filename,
        lambda _session, _corpus, upload: Order(
            "upload", {"upload": upload, "options": query}, lane=DOCUMENTS_LANE
        ),
    )
