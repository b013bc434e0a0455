from sqlalchemy.orm import Session

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import find_corpus
from termloom_api.jobs import submit_once
from termloom_api.masking import with_masked_text
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import SetTaggingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, current_model
from termloom_shared.records.jobs import BATCH, INTERACTIVE
from termloom_shared.records.sets import find_set
from termloom_shared.schemas.sets import FileTaggingQuery, TaggingRequest

blueprint = Blueprint("taggings", __name__)

_INTERACTIVE_CHARACTERS = 50_000


@blueprint.post("/corpora/<corpus>/taggings")
@blueprint.arguments(TaggingRequest)
@blueprint.job
@needs("read")
def tag_texts(body: Json, corpus: str) -> str:
    """Find the members of sets in new texts, without a build"""
    body = with_masked_text(corpus, body)
    is_short = sum(len(document["text"]) for document in body["documents"]) <= _INTERACTIVE_CHARACTERS
    with writing() as session:
        record = find_corpus(session, corpus)
        order = _order(session, record, SetTaggingParams(**body), INTERACTIVE if is_short else BATCH)
        return submit_once(session, record, order)


@blueprint.post("/corpora/<corpus>/file-taggings")
@blueprint.arguments(FileTaggingQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def tag_files(query: Json, corpus: str) -> str:
    """Find the members of sets in new files of any format, without a build"""
    return submit_upload(
        corpus,
        query.pop("filename", None),
        lambda session, record, upload: _order(
            session, record, SetTaggingParams(upload=upload, **query), BATCH
        ),
    )


def _order(session: Session, corpus: CorpusRecord, params: SetTaggingParams, queue: str) -> Order:
    for name in params.sets:
        find_set(session, corpus.id, name)
    model = current_model(session, corpus.id, allow_preliminary=True)
    return Order(params, queue, model_id=model.id if model else None)
