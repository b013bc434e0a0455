from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import find_corpus
from termloom_api.jobs import submit_once
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import (
    ExpansionParams,
    JobParams,
    SetEvaluationParams,
    SetGrowthParams,
    SetMapParams,
    SetMergeSuggestionsParams,
)
from termloom_shared.plain import Json
from termloom_shared.records.corpora import require_model
from termloom_shared.records.jobs import BATCH, INTERACTIVE
from termloom_shared.records.sets import find_set
from termloom_shared.schemas.expansions import (
    ExpansionRequest,
    GrowthRequest,
    MapRequest,
    SetEvaluationRequest,
    SetExpansionRequest,
    SetGrowthRequest,
)
from termloom_shared.schemas.sets import MergeSuggestionRequest

blueprint = Blueprint("expansions", __name__)


@blueprint.post("/corpora/<corpus>/expansions")
@blueprint.arguments(ExpansionRequest)
@blueprint.job
@needs("read")
def expand(body: Json, corpus: str) -> str:
    """Propose terms like the seeds; nothing is stored"""
    return _submit(ExpansionParams, INTERACTIVE, body, corpus)


@blueprint.post("/corpora/<corpus>/sets/<name>/expansions")
@blueprint.arguments(SetExpansionRequest)
@blueprint.job
@needs("read")
def expand_set(body: Json, corpus: str, name: str) -> str:
    """Propose members from a set's stored judgements"""
    return _submit(ExpansionParams, INTERACTIVE, body, corpus, name)


@blueprint.post("/corpora/<corpus>/growths")
@blueprint.arguments(GrowthRequest)
@blueprint.job
@needs("read")
def grow(body: Json, corpus: str) -> str:
    """Expand without a judge, to a size or until the terms drift; nothing is stored"""
    return _submit(SetGrowthParams, BATCH, body, corpus)


@blueprint.post("/corpora/<corpus>/sets/<name>/growths")
@blueprint.arguments(SetGrowthRequest)
@blueprint.job
def grow_set(body: Json, corpus: str, name: str) -> str:
    """Add members without a judge, as one change that can be undone"""
    return _submit(SetGrowthParams, BATCH, body, corpus, name)


@blueprint.post("/corpora/<corpus>/sets/<name>/maps")
@blueprint.arguments(MapRequest)
@blueprint.job
@needs("read")
def map_set(body: Json, corpus: str, name: str) -> str:
    """Lay a set and its neighbours out in two dimensions"""
    return _submit(SetMapParams, INTERACTIVE, body, corpus, name)


@blueprint.post("/corpora/<corpus>/sets/<name>/merge-suggestions")
@blueprint.arguments(MergeSuggestionRequest)
@blueprint.job
@needs("read")
def suggest_merges(body: Json, corpus: str, name: str) -> str:
    """Suggest other names of a set's members, and members that are one"""
    return _submit(SetMergeSuggestionsParams, BATCH, body, corpus, name)


@blueprint.post("/corpora/<corpus>/set-evaluations")
@blueprint.arguments(SetEvaluationRequest)
@blueprint.job
@needs("read")
def evaluate_sets(body: Json, corpus: str) -> str:
    """Compare methods with a simulated user who judges by a gold list"""
    return _submit(SetEvaluationParams, BATCH, body, corpus)


def _submit(kind: type[JobParams], queue: str, body: Json, corpus: str, name: str | None = None) -> str:
    with writing() as session:
        record = find_corpus(session, corpus)
        if name:
            body["set"] = find_set(session, record.id, name).name
        model = require_model(session, record, body.pop("preliminary", False))
        return submit_once(session, record, Order(kind(**body), queue, model_id=model.id))
