from sqlalchemy.orm import Session

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import find_corpus
from termloom_api.jobs import submit_once
from termloom_api.masking import with_masked_text
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import SetEstimateParams, SetTaggingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, current_model, require_model
from termloom_shared.records.jobs import BATCH, INTERACTIVE
from termloom_shared.records.resources import VOCABULARY, find_resource
from termloom_shared.records.sets import closed_set, find_set
from termloom_shared.schemas.set_mentions import FileTaggingQuery, TaggingRequest

blueprint = Blueprint("taggings", __name__)

# What an interactive worker takes: to look members up in, and to parse for a tagger.
_MOST_LOOKED_UP, _MOST_PARSED = 50_000, 5_000
_QUICK_ANALYZERS = ("plain", "spacy")


@blueprint.post("/corpora/<corpus>/taggings")
@blueprint.arguments(TaggingRequest)
@blueprint.job
@needs("read")
def tag_texts(body: Json, corpus: str) -> str:
    """Find the mentions of sets in new texts, which do not join the corpus"""
    body = with_masked_text(corpus, body)
    with writing() as session:
        record = find_corpus(session, corpus)
        return submit_once(session, record, _order(session, record, SetTaggingParams(**body)))


@blueprint.post("/corpora/<corpus>/file-taggings")
@blueprint.arguments(FileTaggingQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def tag_files(query: Json, corpus: str) -> str:
    """Find the mentions of sets in new files of any format, which do not join the corpus"""
    return submit_upload(
        corpus,
        query.pop("filename", None),
        lambda session, record, upload: _order(session, record, SetTaggingParams(upload=upload, **query)),
    )


@blueprint.post("/corpora/<corpus>/sets/<name>/estimates")
@blueprint.job
@needs("read")
def estimate_tagger(corpus: str, name: str) -> str:
    """Estimate the precision and recall of an open set's tagger from held-out judgements"""
    with writing() as session:
        record = find_corpus(session, corpus)
        if not find_set(session, record.id, name).open:
            raise closed_set(name)
        model = require_model(session, record, allow_preliminary=True)
        return submit_once(
            session, record, Order(SetEstimateParams(set=name), INTERACTIVE, model_id=model.id)
        )


def _order(session: Session, corpus: CorpusRecord, params: SetTaggingParams) -> Order:
    sets = [find_set(session, corpus.id, name) for name in params.sets]
    model = current_model(session, corpus.id, allow_preliminary=True)
    if params.vocabulary:
        find_resource(session, corpus.id, VOCABULARY, params.vocabulary)
        model = require_model(session, corpus)
    most, language = _MOST_LOOKED_UP, None
    if model and any(one.open for one in sets):
        most, language = _MOST_PARSED * (corpus.analyzer in _QUICK_ANALYZERS), corpus.language
    is_short = not params.upload and sum(len(one["text"]) for one in params.documents) <= most
    return Order(
        params, INTERACTIVE if is_short else BATCH, language=language, model_id=model.id if model else None
    )
