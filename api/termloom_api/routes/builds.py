from sqlalchemy import select

from termloom_api.blueprint import Blueprint
from termloom_api.context import reading, writing
from termloom_api.finding import find_corpus
from termloom_api.jobs import submit_once
from termloom_api.paging import page
from termloom_shared.ledger.ledger import BUILD_LANE, Order
from termloom_shared.ledger.params import BuildParams, JobParams, PreprocessingParams, TrainingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import IS_SERVED, CorpusModel
from termloom_shared.schemas.builds import BuildSettings, PreprocessingSettings, TrainingSettings
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.corpora import ModelSchema

blueprint = Blueprint("builds", __name__)


@blueprint.post("/corpora/<corpus>/preprocessings")
@blueprint.arguments(PreprocessingSettings)
@blueprint.job
def preprocess(settings: Json, corpus: str) -> str:
    """Analyse the documents that have not been"""
    return _submit(PreprocessingParams(**settings), corpus)


@blueprint.post("/corpora/<corpus>/trainings")
@blueprint.arguments(TrainingSettings)
@blueprint.job
def train(settings: Json, corpus: str) -> str:
    """Make a new model of the analysed documents; nothing is parsed again"""
    return _submit(TrainingParams(**settings), corpus)


@blueprint.post("/corpora/<corpus>/builds")
@blueprint.arguments(BuildSettings)
@blueprint.job
def build(settings: Json, corpus: str) -> str:
    """Preprocess, then train, after the uploads that are pending"""
    return _submit(BuildParams(**settings), corpus)


@blueprint.get("/corpora/<corpus>/models")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(ModelSchema))
def list_models(query: Json, corpus: str) -> Json:
    """List the models that are kept: the current one, and older ones that results still use"""
    with reading() as session:
        corpus_id = find_corpus(session, corpus).id
        models = select(CorpusModel).where(CorpusModel.corpus_id == corpus_id, IS_SERVED)
        return page(session, models, CorpusModel.number, query, descending=True)


def _submit(params: JobParams, corpus: str) -> str:
    with writing() as session:
        return submit_once(session, find_corpus(session, corpus), Order(params, lane=BUILD_LANE))
