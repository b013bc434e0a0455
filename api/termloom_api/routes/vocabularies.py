"""Links terms to an uploaded vocabulary. Its uploads are in resources.py."""

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import find_corpus
from termloom_api.jobs import submit_once
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import CodingParams, GapsParams, LinkingParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import require_model
from termloom_shared.records.jobs import BATCH, INTERACTIVE
from termloom_shared.records.resources import VOCABULARY, find_resource
from termloom_shared.records.sets import find_set
from termloom_shared.schemas.vocabularies import CodingRequest, GapsRequest, LinkingRequest

blueprint = Blueprint("vocabularies", __name__)

_FEW_TERMS = 1_000  # What an interactive worker takes.


@blueprint.post("/corpora/<corpus>/vocabularies/<name>/links")
@blueprint.arguments(LinkingRequest)
@blueprint.job
@needs("read")
def link_terms(body: Json, corpus: str, name: str) -> str:
    """Suggest a vocabulary's codes for terms, or for a set's members; nothing is stored"""
    return _submit(corpus, LinkingParams(vocabulary=name, **body))


@blueprint.post("/corpora/<corpus>/vocabularies/<name>/codings")
@blueprint.arguments(CodingRequest)
@blueprint.job
def store_codes(body: Json, corpus: str, name: str) -> str:
    """Store sure or chosen codes on the members of a set that have none, as one change"""
    return _submit(corpus, CodingParams(vocabulary=name, **body))


@blueprint.post("/corpora/<corpus>/vocabularies/<name>/gaps")
@blueprint.arguments(GapsRequest)
@blueprint.job
@needs("read")
def list_gaps(body: Json, corpus: str, name: str) -> str:
    """List the key phrases or members that a vocabulary lacks, each with a likely parent in it"""
    return _submit(corpus, GapsParams(vocabulary=name, **body))


def _submit(corpus: str, params: LinkingParams | CodingParams | GapsParams) -> str:
    with writing() as session:
        record = find_corpus(session, corpus)
        find_resource(session, record.id, VOCABULARY, params.vocabulary)
        size = (
            find_set(session, record.id, params.set).size if params.set else len(getattr(params, "terms", ()))
        )
        queue = INTERACTIVE if size <= _FEW_TERMS and not isinstance(params, GapsParams) else BATCH
        return submit_once(session, record, Order(params, queue, model_id=require_model(session, record).id))
