from sqlalchemy.orm import Session

from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import checked_name, find_corpus
from termloom_api.jobs import submit_once
from termloom_api.overtaking import unless_deleted
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import SetTranslationParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, require_model
from termloom_shared.records.sets import SetRecord, find_set
from termloom_shared.schemas.sets import DictionaryTranslationQuery, TranslationRequest

blueprint = Blueprint("translations", __name__)


@blueprint.post("/corpora/<corpus>/sets/<name>/translations")
@blueprint.arguments(TranslationRequest)
@blueprint.job
def translate_by_encoder(body: Json, corpus: str, name: str) -> str:
    """Seed a set from one in another language, through the multilingual encoder"""
    with writing() as session:
        record = find_corpus(session, corpus)
        return submit_once(session, record, _order(session, record, name, body))


@blueprint.post("/corpora/<corpus>/sets/<name>/dictionary-translations")
@blueprint.arguments(DictionaryTranslationQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def translate_by_dictionary(query: Json, corpus: str, name: str) -> str:
    """Seed a set from one in another language, through the FreeDict dictionary in the body"""

    def order(session: Session, record: CorpusRecord, upload: str) -> Order:
        return _order(session, record, name, query, upload=upload)

    return submit_upload(corpus, query.get("filename"), unless_deleted(corpus, name, SetRecord.named, order))


def _order(
    session: Session, corpus: CorpusRecord, name: str, request: Json, upload: str | None = None
) -> Order:
    source = find_set(
        session, find_corpus(session, request["source_corpus"]).id, request.get("source_set", name)
    )
    params = SetTranslationParams(
        set=checked_name(name), source_corpus=source.corpus_id, source_set=source.name, upload=upload
    )
    return Order(params, model_id=require_model(session, corpus).id)
