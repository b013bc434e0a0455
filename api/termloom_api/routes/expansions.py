from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import find_corpus, find_model
from termloom_api.jobs import submit_once
from termloom_shared.ledger.ledger import Order
from termloom_shared.plain import Json
from termloom_shared.records.jobs import INTERACTIVE
from termloom_shared.schemas.expansions import ExpansionRequest

blueprint = Blueprint("expansions", __name__)


@blueprint.post("/corpora/<corpus>/expansions")
@blueprint.arguments(ExpansionRequest)
@blueprint.job
@needs("read")
def expand(body: Json, corpus: str) -> str:
    """Propose terms like the seeds; nothing is stored"""
    with writing() as session:
        record = find_corpus(session, corpus)
        model = find_model(session, record, body.pop("preliminary"))
        return submit_once(session, record, Order("expansion", body, INTERACTIVE, model_id=model.id))
