from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import checked_name, find_corpus
from termloom_api.freshness import described_results
from termloom_api.idempotency import once
from termloom_api.jobs import submit, submit_once
from termloom_api.masking import with_masked_text
from termloom_api.overtaking import delete_result
from termloom_api.paging import page
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_api.relations import described_relation
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import (
    ExtractionParams,
    RelationEvaluationParams,
    RelationParams,
    RelationSuggestionParams,
)
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, require_model
from termloom_shared.records.relations import (
    RelationRecord,
    find_relation,
    learned_artifacts,
    refuse_existing_relation,
)
from termloom_shared.records.sets import find_set
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.relations import (
    ExtractionRequest,
    FileExtractionQuery,
    NewRelation,
    RelationDefinition,
    RelationEvaluationQuery,
    RelationSchema,
    RelationSuggestionRequest,
)
from termloom_shared.staleness import Inputs

blueprint = Blueprint("relations", __name__)


@blueprint.post("/corpora/<corpus>/relations")
@blueprint.arguments(NewRelation)
@blueprint.job
def create_relation(body: Json, corpus: str) -> str:
    """Learn a relation from seed verbs, pairs or patterns"""
    name = body.pop("name")
    with writing() as session:
        record = find_corpus(session, corpus)

        def create() -> str:
            refuse_existing_relation(session, record.id, name)
            return submit(session, record, _learning(session, record, name, body, new=True))

        return once(session, create)


@blueprint.put("/corpora/<corpus>/relations/<name>")
@blueprint.arguments(RelationDefinition)
@blueprint.job
def put_relation(body: Json, corpus: str, name: str) -> str:
    """Create or regenerate a relation; its judgements stay"""
    with writing() as session:
        record = find_corpus(session, corpus)
        return submit_once(session, record, _learning(session, record, checked_name(name), body, new=False))


@blueprint.get("/corpora/<corpus>/relations")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(RelationSchema))
def list_relations(query: Json, corpus: str) -> Json:
    """List relations by name"""
    return described_results(
        corpus,
        lambda session, corpus_id: page(
            session, select(RelationRecord).filter_by(corpus_id=corpus_id), RelationRecord.name, query
        ),
    )


@blueprint.get("/corpora/<corpus>/relations/<name>")
@blueprint.response(200, RelationSchema)
def read_relation(corpus: str, name: str) -> Json:
    """Read a relation"""
    return described_relation(corpus, name)


@blueprint.delete("/corpora/<corpus>/relations/<name>")
@blueprint.response(204)
def delete_relation(corpus: str, name: str) -> None:
    """Delete a relation with its judgements"""
    delete_result(corpus, name, RelationRecord, find_relation)


@blueprint.post("/corpora/<corpus>/relation-suggestions")
@blueprint.arguments(RelationSuggestionRequest)
@blueprint.job
@needs("read")
def suggest_relations(body: Json, corpus: str) -> str:
    """Suggest relations that are frequent between two sets or types; nothing is stored"""
    with writing() as session:
        record = find_corpus(session, corpus)
        _check_sets(session, record, body)
        return submit_once(
            session,
            record,
            Order(RelationSuggestionParams(**body), model_id=require_model(session, record).id),
        )


@blueprint.post("/corpora/<corpus>/relations/<name>/extractions")
@blueprint.arguments(ExtractionRequest)
@blueprint.job
@needs("read")
def extract_mentions(body: Json, corpus: str, name: str) -> str:
    """Apply a relation to new text, which does not join the corpus"""
    body = with_masked_text(corpus, body)
    with writing() as session:
        record = find_corpus(session, corpus)
        return submit_once(
            session, record, _with_analyzer(session, record, ExtractionParams(name=name, **body))
        )


@blueprint.post("/corpora/<corpus>/relations/<name>/file-extractions")
@blueprint.arguments(FileExtractionQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def extract_from_files(query: Json, corpus: str, name: str) -> str:
    """Apply a relation to new files of any format, which do not join the corpus"""
    return _submit_files(ExtractionParams, query, corpus, name)


@blueprint.post("/corpora/<corpus>/relations/<name>/evaluations")
@blueprint.arguments(RelationEvaluationQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def evaluate_relation(query: Json, corpus: str, name: str) -> str:
    """Score a relation against gold in JSON Lines or brat standoff"""
    return _submit_files(RelationEvaluationParams, query, corpus, name)


def _learning(session: Session, corpus: CorpusRecord, name: str, definition: Json, new: bool) -> Order:
    _check_sets(session, corpus, definition)
    params = RelationParams(name=name, definition=definition, new=new)
    return Order(params, lane=RelationRecord.lane_for(name), model_id=require_model(session, corpus).id)


def _submit_files(
    params: type[ExtractionParams | RelationEvaluationParams], query: Json, corpus: str, name: str
) -> str:
    def order(session: Session, record: CorpusRecord, upload: str) -> Order:
        return _with_analyzer(session, record, params(name=name, upload=upload, **query))

    return submit_upload(corpus, query.pop("filename", None), order)


def _with_analyzer(
    session: Session, corpus: CorpusRecord, params: ExtractionParams | RelationEvaluationParams
) -> Order:
    relation = find_relation(session, corpus.id, params.name)
    if not Inputs(session, corpus.id).moved(relation):
        learned_artifacts(relation)
    return Order(params, language=corpus.language)


def _check_sets(session: Session, corpus: CorpusRecord, arguments: Json) -> None:
    for name in filter(None, (arguments["head_set"], arguments["tail_set"])):
        find_set(session, corpus.id, name)
